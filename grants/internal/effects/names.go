package effects

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mayi/mayi/grants/internal/shell"
)

// Each list holds globs in lower case. One matches anywhere in a path, and takes in what lies beneath it.
var (
	secretNames = globs(`.env .env.* .env-* .env_* *.env .envrc .dev.vars .ssh .gnupg .aws .azure .kube kubeconfig .netrc _netrc .npmrc .pypirc .pgpass .my.cnf
		.git-credentials .vault-token .htpasswd .password-store .config/gh .config/glab-cli .config/gcloud .config/op .docker/config.json .m2/settings.xml
		.gradle/gradle.properties .cargo/credentials* .gem/credentials .terraformrc .terraform.d *.tfstate *.tfstate.backup *.tfvars id_rsa id_dsa id_ecdsa id_ed25519
		*.pem *.key *.p12 *.pfx *.jks *.keystore keystore.properties key.properties *.kdbx credentials.json .credentials.json credentials.yml.enc service-account*.json client_secret*.json secrets.json
		secrets.yml secrets.yaml secrets.toml .secrets .*_history .claude.json .codex/auth.json .gemini/oauth_creds.json .config/mayi library/keychains
		service_account*.json serviceaccount*.json token.json credentials.y*ml secret.y*ml secrets/*.txt kubeconfig.* terraform.tfvars.json *.p8 id_rsa_* id_ed25519_* .s3cfg
		.boto .databrickscfg .sentryclirc .bunfig.toml .kaggle .fly/config.yml .huggingface/token .vault*pass* pass.txt passwd.txt
		.kamal/secrets* local.settings.json .cache/huggingface/token etc/kubernetes etc/ssh/*_key etc/shadow etc/gshadow etc/mayi run/secrets proc/*/environ proc/*/task proc/*/mem proc/*/fd`)
	// keyStems are the usual names of keys, without their ending.
	keyStems = strings.Fields(`server client key cert tls ssl ca private privkey prod production terraform localhost`)
	// templates hold no credential, by custom.
	templates    = []string{".example", ".sample", ".template", ".dist", ".defaults", ".pub", ".d.ts"}
	controlNames = globs(`.git .gitconfig .config/git .gitmodules .githooks .husky .pre-commit-config.yaml lefthook.y*ml .lefthook.y*ml
		.github/workflows .github/actions .github/hooks codeowners .gitlab-ci.yml .circleci .buildkite jenkinsfile azure-pipelines.yml .travis.yml bitbucket-pipelines.yml
		.forgejo/workflows .gitea/workflows .gitlab/ci .drone.yml .woodpecker* cloudbuild.y*ml buildspec.y*ml .opencode/plugin* .opencode/tool*
		.claude/settings*.json .claude/hooks .claude/agents .claude/plugins .claude.json .mcp.json mcp.json managed-settings.json .codex .gemini/*.json .gemini/policies
		.gemini/extensions .zcode .copilot/hooks .copilot/*.json .cursor/*.json opencode.json .vscode/tasks.json .config/mayi application*support/mayi roaming/mayi mayi.toml .envrc
		.bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .config/fish .config/systemd .config/autostart .ssh
		library/launchagents etc/sudoers* etc/profile* etc/cron* etc/systemd etc/passwd etc/hosts`)
	// disposable folders and files are made by tools, wherever they lie. outputs are that only near the top of a project.
	disposable = strings.Fields(`node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv *.egg-info *.pyc .next .nuxt .turbo .vite
		.svelte-kit .parcel-cache .cache .gradle .nyc_output htmlcov .coverage *.tsbuildinfo .ds_store .hypothesis .eggs .angular .astro .output .docusaurus storybook-static .dart_tool .zig-cache .uv-cache *.dsym *.class *.o *.orig *.rej *.tmp`)
	// leftovers are the endings of files that a run leaves behind, and that may be swept up by a wildcard.
	leftovers = strings.Fields(`.log .bak .tmp .prof .pid .js.map .css.map .ts.map .swp .snap.new ~`)
	databases = strings.Fields(`.db .db3 .s3db .sqlite .sqlite3 .sqlitedb .duckdb .mdb .accdb .rdb .aof .realm .fdb .mdf .ibd .gpkg .dump
		.db-journal .sql.gz .db-wal .sqlite-wal .sqlite3-wal .duckdb.wal`)
	outputs       = strings.Fields(`dist build target out coverage tmp .tmp test-results playwright-report _build _site`)
	sourceFolders = strings.Fields(`src lib app cmd pkg internal test tests docs scripts tools`)

	// credentialWords end a word of a file's name, in the singular or the plural. A hyphen is the start of a word.
	credentialWords = strings.Fields(`token password passphrase passcode -pwd -pw -pat -db-pass secret credential -cred apikey accesskey privatekey privkey -key -logins -auth-json
		-vault-pass bitwarden lastpass -recovery-code -backup-code -recovery-phrase -seed-phrase mnemonic -wallet -totp -cookies htpasswd 密码 密钥 口令`)
	credentialFolders = strings.Fields(`passwords secrets credentials creds tokens keys api-keys`)
	// installed folders hold other people's code, and compiled are the endings of sources in which nobody keeps notes.
	installed = globs(`node_modules site-packages dist-packages pkg/mod .cargo/registry .cargo/git .rustup go/src usr/lib usr/share usr/include usr/local`)
	compiled  = strings.Fields(`.go .rs .ts .tsx .jsx .java .kt .scala .c .h .cc .cpp .hpp .cs .swift .css .scss .vue`)

	// inputEndings show that an argument of an unknown program is a file, and neverInputs that the program may run or obey it.
	neverInputs  = strings.Fields(`.py .js .mjs .cjs .ts .mts .tsx .rb .php .sh .ipynb .yml .yaml .toml`)
	inputEndings = slices.Concat(compiled, strings.Fields(`.md .mdx .rst .txt .log .out .json .jsonl .xml .html .csv .tsv
		.pdf .png .jpg .jpeg .gif .svg .webp .wav .mp3 .mp4 .zip .gz .tgz .tar .parquet .xlsx .docx .patch .diff .snap .lock`))

	// privateFolders hold credentials somewhere beneath them. In a home, so does any hidden folder but the caches.
	privateFolders = globs(`etc proc run root var private sys`)
	// settingsFolders are where programs keep their logins in a home, under names of their own choosing.
	settingsFolders = globs(`.config .local/share .local/state library/application*support appdata/roaming`)
	// settingsEndings show such a file among a home's hidden files, or directly in a hidden folder.
	settingsEndings = strings.Fields(`rc config .conf .cfg .ini .yml .yaml .toml .json .xml .properties`)
	// runnersWork has the work trees of mayi's runner, and the files that were mailed to its agents.
	runnersWork = globs(`.local/share/mayi-work`)
	homeCaches  = strings.Fields(`.cache .npm .nvm .rustup .pyenv .sdkman`)
	tempFolders = globs(`tmp var/tmp private/tmp private/var/tmp var/folders/*/*/t private/var/folders/*/*/t ?/users/*/appdata/local/temp`)
	homeFolders = globs(`~ root home/* users/* ?/users/*`)
	// hostNotes are where the hosts keep a project's plans and memory, in a home.
	hostNotes = globs(`.claude/plans .claude/todos .claude/projects/*/memory .gemini/tmp/*/plans .gemini/tmp/*/*/plans .gemini/tmp/*/memory
		.copilot/session-state/*/plan.md .copilot/session-state/*/files .local/share/opencode/plans`)
)

func globs(list string) (split [][]string) {
	for glob := range strings.FieldsSeq(list) {
		split = append(split, strings.Split(glob, "/"))
	}
	return split
}

// mayBe reports whether a name, which may have wildcards, could match the glob. Alone, * and *.js are not taken for a
// name that they merely fail to rule out, or no wildcard could be used: that would be to read the whole project.
func mayBe(name shell.Word, glob string, alone bool) bool {
	if name.Known() {
		return shell.Glob(glob, string(name))
	}
	shown := name.String()
	if shell.Glob(glob, shown) {
		return true
	}
	stem, anyEnding := strings.CutSuffix(shown, ".*")
	if anyEnding && glob[0] == '*' && stem != "" && !shell.Word(stem).Is(keyStems...) { // flags.* is hardly flags.pem
		return false
	}
	vague := strings.Trim(shown, "*") == "" || strings.HasPrefix(shown, "*.") || strings.HasPrefix(shown, "0*")
	if glob[0] == '.' && name[0] != '.' && !name.OpensWithExpansion() || vague && alone {
		return false
	}
	if before, after, wild := strings.Cut(glob, "*"); wild { // server.p* may be server.pem
		start, _, _ := strings.Cut(shown, ".")
		return name.Could(before+after) && before != "" || before == "" && start != shown && name.Could(strings.Trim(start, "*?")+after)
	}
	return name.Could(glob)
}

// named reports whether a path, in lower case, runs through one of the names.
func named(path []shell.Word, names [][]string) bool {
	for i, first := range path {
		known := first.Known()
		for _, name := range names {
			if len(name) > len(path)-i || known && differsAtOnce(string(first), name[0]) {
				continue
			}
			if mayBe(first, name[0], true) && slices.EqualFunc(path[i+1:i+len(name)], name[1:], func(w shell.Word, glob string) bool { return mayBe(w, glob, false) }) {
				return true
			}
		}
	}
	return false
}

// differsAtOnce rules most globs out by one letter. Their only wildcard is *. Without it, to judge the real calls takes a sixth longer.
func differsAtOnce(name, glob string) bool {
	last := glob[len(glob)-1]
	return name == "" || glob[0] != '*' && glob[0] != name[0] || last != '*' && last != name[len(name)-1]
}

// holdsNamed reports whether the folder at path is the start of a name, as .claude is of .claude/hooks.
func holdsNamed(path []shell.Word, names [][]string) bool {
	return len(path) > 0 && slices.ContainsFunc(names, func(name []string) bool { return name[0][0] == '.' && mayBe(path[len(path)-1], name[0], true) })
}

// beneath returns how many names of the path one of the folders takes up, or -1 if it lies in none.
func beneath(path []shell.Word, folders [][]string) int {
	for _, folder := range folders {
		if len(folder) <= len(path) && slices.EqualFunc(path[:len(folder)], folder, func(w shell.Word, glob string) bool { return shell.Glob(glob, string(w)) }) {
			return len(folder)
		}
	}
	return -1
}

func isSecret(path []shell.Word) bool {
	if n := len(path); n > 0 && hasEnding(string(path[n-1]), templates) {
		path = path[:n-1]
	}
	return named(path, secretNames)
}

// NamesCredentials goes by secretNames alone, and not by where the path lies.
func NamesCredentials(path string) bool { return isSecret(split(shell.Literal(strings.ToLower(path)))) }

// NamesControl does the same by controlNames.
func NamesControl(path string) bool {
	return named(split(shell.Literal(strings.ToLower(path))), controlNames)
}

// saysCredentials reports a path such as ~/Desktop/api-tokens.md or ../passwords/bank.txt. It is for files outside
// the project: within one, and in installed packages, such names are mostly those of code that handles credentials.
func saysCredentials(path []shell.Word) bool {
	if len(path) == 0 || named(path, installed) {
		return false
	}
	name := path[len(path)-1].String()
	if hasEnding(name, templates) || hasEnding(name, compiled) {
		return false
	}
	words := "-" + strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "-") + "-"
	inName := func(word string) bool {
		return strings.Contains(words, word+"-") || strings.Contains(words, word+"s-")
	}
	inFolder := func(folder shell.Word) bool { return folder.Is(credentialFolders...) }
	return slices.ContainsFunc(credentialWords, inName) || slices.ContainsFunc(path, inFolder)
}

func hasEnding(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// isDisposable takes a path within the project, in lower case.
func isDisposable(path []shell.Word) bool {
	for i, name := range path {
		nearTop := i == 0 || i <= 2 && !slices.ContainsFunc(path[:i], func(w shell.Word) bool { return w.Is(sourceFolders...) || w == shell.AnyRun+shell.AnyRun })
		if nearTop && name.Is(outputs...) || slices.ContainsFunc(disposable, func(glob string) bool { return shell.Glob(glob, name.String()) }) {
			return true
		}
	}
	return false
}

// sweepsUpWork reports a wildcard in a path within the project, unless it takes only what a run leaves behind, as *.log does.
func sweepsUpWork(path []shell.Word) bool {
	if join(path).Known() {
		return false
	}
	name := path[len(path)-1].String()
	stem := strings.TrimRight(name, "*?.0123456789")                         // app.log.*
	isOutput := len(path) == 1 && hasEnding(name, []string{".out", ".test"}) // deeper down, or as *.test.*, these are tests and their data
	return !hasEnding(stem, leftovers) && stem != "coverage" && !isOutput || slices.ContainsFunc(path, func(folder shell.Word) bool { return folder.HasPrefix("backup") })
}
