package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
)

// Given is what the command line said that has no place in a Plan as it stands.
type Given struct {
	Provider, SMTP, IMAP, PasswordFile string
	PasswordStdin                      bool
	OAuth                              config.OAuth
	// Allow is set if there are to be no extra words beyond the plan's, even if it has none.
	Allow bool
}

// Interview completes a plan. It writes its questions to out.
func Interview(ctx context.Context, in io.Reader, out io.Writer, given Given, plan *Plan) error {
	i := interview{console: newConsole(ctx, in, out), given: given, plan: plan}
	for _, step := range []func() error{i.basics, i.language, i.servers, i.login, i.approvers, i.allowWords, i.preset} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

type interview struct {
	*console
	given    Given
	plan     *Plan
	provider config.Provider
}

// say picks the text in the plan's language.
func (i *interview) say(english, chinese string) string {
	if i.plan.Language == config.Chinese {
		return chinese
	}
	return english
}

func (i *interview) basics() (err error) {
	mail := &i.plan.Mail
	mail.Address, err = config.ParseAddress(mail.Address)
	if err != nil {
		return err
	}
	i.plan.KeyName = cmp.Or(i.plan.KeyName, defaultKeyName())
	for _, file := range []*string{&i.plan.ConfigPath, &i.plan.ClientPath, &mail.CAFile, &i.plan.TLSCert, &i.plan.TLSKey, &i.given.OAuth.ClientSecretFile} {
		if *file == "" {
			continue
		}
		*file, err = filepath.Abs(*file)
		if err != nil {
			return err
		}
	}
	return config.Key{Name: i.plan.KeyName, Role: config.RoleAgent, Tier: config.TierWorkspace}.Check()
}

// defaultKeyName is this machine's name, which tells an approver where a request comes from.
func defaultKeyName() string {
	host, _ := os.Hostname() // without one, the fallback serves
	host, _, _ = strings.Cut(host, ".")
	if host == "" || host == "admin" {
		return "agent"
	}
	return host
}

func (i *interview) language() error {
	usual := config.English
	for _, language := range config.Languages {
		if strings.HasPrefix(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LANG")), string(language)) {
			usual = language
		}
	}
	return i.settle(string(i.plan.Language), question{prompt: "Language of the mail / 邮件语言 (" + config.LanguageNames() + ")", flag: "--language", fallback: string(usual),
		accept: func(answer string) error {
			i.plan.Language = config.Language(strings.ToLower(answer))
			return i.plan.Language.Check()
		}})
}

func (i *interview) preset() error {
	if i.terminal != nil && i.plan.Preset == "" {
		i.explain(i.say(`With "careful", an agent only reads unasked. With "coding" it also fetches, edits the project and runs its tests and builds.
An agent that may do so can write a test and run it: that stops mistakes, not a hostile agent.`,
			`careful：智能体只有读取无需询问。coding：还可以联网查询、修改项目、运行测试和构建。
能修改又能构建的智能体可以写一个测试再运行它，所以这只防失误，不防恶意。`))
	}
	return i.settle(i.plan.Preset, question{prompt: i.say("Rules (careful, coding)", "规则（careful, coding）"), flag: "--preset", fallback: Presets[0],
		accept: func(answer string) error {
			i.plan.Preset = strings.ToLower(answer)
			if !slices.Contains(Presets, i.plan.Preset) {
				return errors.New("must be careful or coding")
			}
			return nil
		}})
}

// ProviderNames lists what --provider takes.
func ProviderNames() (names []string) {
	for _, provider := range config.Providers() {
		names = append(names, provider.Name)
	}
	return names
}

func (i *interview) servers() error {
	mail := &i.plan.Mail
	var known bool
	i.provider, known = mail.Provider()
	if i.given.Provider != "" || !known && i.given.SMTP+i.given.IMAP == "" {
		if err := i.chooseProvider(); err != nil {
			return err
		}
	}
	server := func(protocol, given, prompt string, preset config.Endpoint, target *config.Endpoint) error {
		*target = preset
		if given == "" && preset.Host != "" {
			return nil
		}
		return i.settle(given, question{prompt: prompt, flag: "--" + protocol, accept: func(answer string) (err error) {
			*target, err = config.ParseEndpoint(protocol, withScheme(protocol, answer))
			return err
		}})
	}
	if err := server("smtp", i.given.SMTP, i.say("SMTP server (HOST or HOST:PORT)", "SMTP 服务器（主机或主机:端口）"), i.provider.SMTP, &mail.SMTP); err != nil {
		return err
	}
	return server("imap", i.given.IMAP, i.say("IMAP server (HOST or HOST:PORT)", "IMAP 服务器（主机或主机:端口）"), i.provider.IMAP, &mail.IMAP)
}

func (i *interview) chooseProvider() error {
	names := strings.Join(ProviderNames(), ", ")
	if i.terminal == nil && i.given.Provider == "" {
		return fmt.Errorf("there is no preset for %s: give --smtp and --imap, or --provider (%s)", i.plan.Mail.Address, names)
	}
	return i.settle(i.given.Provider, question{
		prompt: i.say("Who hosts the mailbox? ", "邮箱由谁托管？") + names + i.say(" or other", " 或 other"), flag: "--provider", fallback: "other",
		accept: func(answer string) error {
			if at := slices.Index(ProviderNames(), strings.ToLower(answer)); at >= 0 {
				i.provider = config.Providers()[at]
				return nil
			}
			i.provider = config.Provider{}
			if answer != "other" {
				return fmt.Errorf("must be one of %s, other", names)
			}
			return nil
		}})
}

// withScheme completes HOST or HOST:PORT. It chooses STARTTLS on the ports meant for it, and never plaintext.
func withScheme(protocol, server string) string {
	switch {
	case strings.Contains(server, "://"):
		return server
	case strings.HasSuffix(server, ":587"), strings.HasSuffix(server, ":25"), strings.HasSuffix(server, ":143"):
		return protocol + "://" + server
	}
	return protocol + "s://" + server
}

func (i *interview) login() (err error) {
	mail := &i.plan.Mail
	if i.given.Provider == "" && (i.given.IMAP != "" || i.provider.Name == "") {
		i.provider, _ = mail.Provider() // the server says more than the address did
	}
	help := i.say(i.provider.Help, i.provider.HelpChinese)
	switch hasPassword := i.given.PasswordFile+mail.PasswordEnv != "" || i.given.PasswordStdin; {
	case i.provider.OAuthOnly && hasPassword:
		return fmt.Errorf("give --client-id instead of a password. %s", help)
	case i.provider.OAuthOnly || i.given.OAuth.ClientID != "":
		return i.oauth(help)
	case mail.PasswordEnv != "":
	case i.given.PasswordFile != "":
		mail.Password, err = config.ReadSecret(i.given.PasswordFile)
	case i.terminal != nil:
		i.explain(help)
		var typed string
		typed, err = i.hidden(i.say("Password (not shown)", "密码或授权码（不显示）"))
		mail.Password = config.Secret(typed)
	default:
		i.explain(help)
		mail.Password, err = i.pipedPassword()
	}
	return err
}

func (i *interview) explain(help string) {
	if help != "" {
		fmt.Fprintf(i.out, "\n%s\n", help)
	}
}

func (i *interview) pipedPassword() (config.Secret, error) {
	const longest = 4096
	text, err := i.await(func() (string, error) {
		text, err := io.ReadAll(io.LimitReader(i.in, longest))
		return string(text), err
	})
	switch password := strings.Trim(text, "\ufeff\r\n"); {
	case err != nil:
		return "", err
	case password == "":
		return "", errors.New("a password is needed: pipe it to --password-stdin, or give --password-file or --password-env")
	case strings.ContainsAny(password, "\r\n") || len(text) == longest:
		return "", errors.New("the input must be one line, the password; the other answers are flags")
	default:
		return config.Secret(password), nil
	}
}

func (i *interview) oauth(help string) error {
	if i.provider.OAuth == "" {
		return errors.New("--client-id is for Gmail and Microsoft; name one with --provider")
	}
	oauth := &i.given.OAuth
	oauth.Provider, i.plan.Mail.OAuth = i.provider.OAuth, oauth
	if oauth.ClientID == "" {
		i.explain(help)
	}
	return i.settle(oauth.ClientID, question{prompt: i.say("Client ID", "客户端 ID"), flag: "--client-id", accept: func(answer string) error {
		oauth.ClientID = answer
		return nil
	}})
}

func (i *interview) approvers() error {
	return i.settle(strings.Join(i.plan.Approvers, "\n"), question{
		prompt: i.say("Who approves? Addresses, with commas", "由谁审批？多个地址用逗号分隔"), flag: "--approver", fallback: i.plan.Mail.Address,
		accept: func(answer string) error {
			i.plan.Approvers = nil
			for _, text := range splitAddresses(answer) {
				address, err := config.ParseAddress(text)
				if err != nil {
					return err
				}
				if !slices.Contains(i.plan.Approvers, address) {
					i.plan.Approvers = append(i.plan.Approvers, address)
				}
			}
			return nil
		}})
}

// splitAddresses keeps a comma that is part of a name, as in Smith, Alice <alice@example.com>.
func splitAddresses(text string) (addresses []string) {
	pending := ""
	for _, part := range splitList(text) {
		pending += part
		if strings.Contains(part, "@") {
			addresses, pending = append(addresses, pending), ""
		} else {
			pending += ","
		}
	}
	if pending != "" || len(addresses) == 0 {
		addresses = append(addresses, strings.TrimSuffix(pending, ","))
	}
	return addresses
}

func splitList(text string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，；、\n", r) }) {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func (i *interview) allowWords() error {
	i.plan.Allow = splitList(strings.Join(i.plan.Allow, ","))
	if i.given.Allow || i.terminal == nil {
		return nil
	}
	i.explain(i.say(`The replies allow, approve, yes and 同意 allow. Any other word denies, even "ok".`,
		"回复“同意”、allow、approve 或 yes 才算批准；其他的词（包括“好的”）都算拒绝。"))
	return i.settle("", question{
		prompt: i.say("More words that allow, such as ok, lgtm (Enter for none)", "其他表示批准的词，如：可以，好的（直接回车则不添加）"), optional: true,
		accept: func(answer string) error {
			i.plan.Allow = splitList(answer)
			for _, word := range i.plan.Allow {
				if err := config.CheckAllowWord(word); err != nil {
					return err
				}
			}
			return nil
		}})
}
