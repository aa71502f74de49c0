// Package setup writes the files of a new installation.
package setup

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/mayi/mayi/config"
)

const passwordFile = "mail-password"

//go:embed mayi.toml.tmpl
var settingsTemplate string

// Plan is what to set up, and where. Flags fill a part of it, and Interview checks that and asks for the rest.
type Plan struct {
	ConfigPath, ClientPath string
	// These are the settings of the same names.
	Listen, PublicURL, TLSCert, TLSKey string
	BehindProxy                        bool
	Language                           config.Language
	Approvers, Allow                   []string
	// Mail has one of Password, PasswordEnv and OAuth.
	Mail config.Mail
	// Preset names the starter rules, and KeyName the agent's key.
	Preset, KeyName string
}

// Presets are the sets of starter rules. The first allows the least, and is the default.
var Presets = []string{"careful", "coding"}

// File is a file that was written.
type File struct{ Path, Holds string }

func (p Plan) beside(name string) string { return filepath.Join(filepath.Dir(p.ConfigPath), name) }

// CheckVacant fails if Write would find a file in its way.
func (p Plan) CheckVacant() error {
	for _, path := range []string{p.ConfigPath, p.beside(config.AdminKeyFile), p.beside(passwordFile), p.ClientPath} {
		if _, err := os.Lstat(path); err == nil {
			advice := "move it away, or choose another folder with --config"
			if path == p.ClientPath {
				advice = "move it away, or name another client file in MAYI_CLIENT_FILE"
			}
			return fmt.Errorf("%s already exists, and init never overwrites: %s", path, advice)
		}
	}
	return nil
}

// Write makes both keys, writes the files and loads them as the daemon will. On failure it leaves nothing behind.
func (p Plan) Write() (_ []File, warnings []string, err error) {
	var disk creator
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("nothing was set up: %w", err), disk.undo())
		}
	}()
	agentKey, adminKey := config.NewKey().Reveal(), config.NewKey().Reveal()
	if p.Mail.Password != "" {
		p.Mail.PasswordFile = passwordFile
	}
	text, err := p.settings([]config.Key{
		{Name: p.KeyName, Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey(agentKey)}},
		{Name: "admin", Role: config.RoleAdmin, SHA256: []string{config.HashKey(adminKey)}},
	})
	if err != nil {
		return nil, nil, err
	}
	disk.create(File{p.ConfigPath, "the settings and starter rules"}, text)
	if p.Mail.Password != "" {
		disk.create(File{p.beside(passwordFile), "the mailbox's password"}, p.Mail.Password.Reveal()+"\n")
	}
	disk.create(File{p.beside(config.AdminKeyFile), "the key that decides; keep it from agents"}, adminKey+"\n")
	if disk.err != nil {
		return nil, nil, disk.err
	}
	settings, err := config.Load(p.ConfigPath)
	if err != nil {
		return nil, nil, err
	}
	url, caFile, err := config.LoadAddress(p.ConfigPath)
	if err != nil {
		return nil, nil, err
	}
	disk.create(File{p.ClientPath, "the agent's key and the daemon's address"}, clientFile(url, agentKey, caFile))
	return disk.files, settings.Warnings(), disk.err
}

func (p Plan) settings(keys []config.Key) (string, error) {
	page := template.Must(template.New("").Funcs(template.FuncMap{
		"quote":    func(value any) string { return strconv.Quote(fmt.Sprint(value)) },
		"list":     list,
		"keyBlock": KeyBlock,
	}).Parse(settingsTemplate))
	var text strings.Builder
	err := page.Execute(&text, struct {
		Plan
		Keys     []config.Key
		OwnFiles []string
	}{p, keys, p.ownFiles()})
	return text.String(), err
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// ownFiles returns globs for the files that would let an agent approve itself. The
// bare names catch them from any folder. A folder that others use too is not denied whole.
func (p Plan) ownFiles() []string {
	dir := filepath.Dir(p.ConfigPath)
	paths := []string{dir}
	if strings.TrimPrefix(filepath.Base(dir), ".") != "mayi" {
		paths = []string{p.ConfigPath, p.beside(config.Default().DataDir)}
	}
	if filepath.Dir(p.ClientPath) != paths[0] {
		paths = append(paths, p.ClientPath)
	}
	if p.Mail.OAuth != nil && p.Mail.OAuth.ClientSecretFile != "" {
		paths = append(paths, p.Mail.OAuth.ClientSecretFile)
	}
	literal := strings.NewReplacer("*", "?", "[", "?", `\`, "?", "{", "?", "|", "?")
	for i, path := range paths {
		paths[i] = literal.Replace(filepath.ToSlash(path))
	}
	return append(paths, "mayi.toml", config.AdminKeyFile, passwordFile)
}
