package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// Each list is globs, which are held against a name in upper case.
var (
	// steering variables change what runs, or get their values from the shell. The list matters where a variable is set but not exported:
	// that reaches a program only if the environment had it already.
	steering = strings.Fields(`*PATH PATH* IFS ENV BASH* SHELL* ZDOTDIR PS? PROMPT* HOME *_HOME PWD OLDPWD TMPDIR GLOB* LD_* DYLD_* XDG_* GIT_* GH_* SSH_*
		NODE_OPTIONS NPM_* YARN_* PYTHON* PIP_* UV_* PERL* RUBY* JAVA* JDK_* MAVEN_* GRADLE_* CARGO* RUST* GO* CGO_* CC CXX *FLAGS *OPTS *OPTIONS *PROXY
		*PAGER *EDITOR VISUAL BROWSER LESS* *CONFIG* DOCKER_* KUBE* AWS_* MAYI_* NULLCMD READNULLCMD POSIXLY_CORRECT VIRTUAL_ENV SSL_* MAKE*
		REPLY MATCH RANDOM SRANDOM SECONDS EPOCH*SECONDS EPOCHREALTIME LINENO UID EUID PPID GROUPS FUNCNAME PIPESTATUS DIRSTACK HISTCMD`)
	// harmless variables may have any value.
	harmless = strings.Fields(`CI TZ LANG LANGUAGE LC_* TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR* COLOR DEBUG VERBOSE V QUIET PORT SEED JOBS RACE
		NODE_ENV RAILS_ENV RACK_ENV APP_ENV FLASK_ENV MIX_ENV BABEL_ENV NODE_NO_WARNINGS HUSKY DEBUG_PRINT_LIMIT *_DEBUG *LOG_LEVEL *LOGLEVEL *_TELEMETRY_DISABLED
		CGO_ENABLED GOOS GOARCH GOARM GOAMD64 GOMAXPROCS GOGC GOMEMLIMIT GODEBUG GOEXPERIMENT GO111MODULE GOTRACEBACK RUST_LOG RUST_BACKTRACE RUST_TEST_THREADS
		RUST_MIN_STACK CARGO_INCREMENTAL CARGO_TERM_COLOR CARGO_BUILD_JOBS INSTA_UPDATE SQLX_OFFLINE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED
		PYTHONUTF8 PYTHONIOENCODING PYTHONFAULTHANDLER PYTEST_DISABLE_PLUGIN_AUTOLOAD DJANGO_SETTINGS_MODULE MPLBACKEND CUDA_VISIBLE_DEVICES *_NUM_THREADS UPDATE_*
		GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_MERGE_AUTOEDIT GH_REPO GH_PROMPT_DISABLED DEBIAN_FRONTEND DOCKER_BUILDKIT
		SKIP COVERAGE_CORE RUST_TEST_NOCAPTURE RUST_LIB_BACKTRACE CARGO_PROFILE_*_DEBUG UV_NO_SYNC UV_FROZEN UV_LOCKED UV_OFFLINE UV_LINK_MODE UV_NO_CACHE UV_NO_PROGRESS HYPOTHESIS_PROFILE CARGO_NET_OFFLINE GH_NO_UPDATE_NOTIFIER`)
	// toolFolders are where the languages' installers put their programs, in a home.
	toolFolders = strings.Fields(`.cargo/bin .local/bin .bun/bin .deno/bin .volta/bin go/bin .pyenv/shims .asdf/shims .local/share/mise/shims .local/share/pnpm .nvm/versions/node/*/bin`)
	// helpers name a program, and are harmless if that does nothing.
	helpers = strings.Fields(`PAGER GIT_PAGER GH_PAGER AWS_PAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR`)
	secrets = strings.Fields(`*TOKEN *TOKEN_* *SECRET* *PASSWORD* *PASSWD* *PASSPHRASE *_PASS *_PAT *_KEY *APIKEY *_KEY_ID *CREDENTIAL* *_DSN *_AUTH
		*DATABASE_UR? *DB_UR? *BROKER_UR? *_PW MONGO*_UR? POSTGRES*_UR? MYSQL_UR? REDIS_UR? AMQP_UR? *_PWD *WEBHOOK* *API_KEY_* *CONNECTION_STRING`)
)

func among(globs []string, name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(globs, func(glob string) bool { return shell.Glob(glob, name) })
}

// InheritedPath stands for the value that PATH had before the script.
const InheritedPath Word = "/$PATH"

// isInHome reports whether a path is one of those globs in a home folder.
func isInHome(name Word, globs ...string) bool {
	return name.Known() && !strings.Contains(string(name), "..") && slices.ContainsFunc([]string{"~/", "/root/", "/home/*/", "/Users/*/"}, func(home string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			matches, _ := path.Match(home+glob, string(name)) // the globs are constant
			return matches
		})
	})
}

// HarmlessVariable reports that a program which gets the variable with that value still does what the table says.
func HarmlessVariable(name string, value Word) bool {
	only := func(prefixes ...string) bool {
		return value.Known() && !slices.ContainsFunc(strings.Fields(string(value)), func(flag string) bool {
			return !slices.ContainsFunc(prefixes, Word(flag).HasPrefix)
		})
	}
	switch name {
	case "PYTHONPATH":
		return value.Known() && !slices.ContainsFunc(strings.Split(string(value), ":"), func(dir string) bool {
			return strings.Contains(dir, "..") || strings.HasPrefix(dir, "/") || strings.HasPrefix(dir, "~")
		})
	case "NODE_OPTIONS":
		return only("--max-old-space-size=", "--max_old_space_size=", "--experimental-vm-modules", "--no-warnings", "--no-deprecation", "--trace-warnings", "--trace-deprecation", "--enable-source-maps")
	case "PYTHONWARNINGS":
		return value.Is("error", "ignore", "default", "always")
	case "ENV":
		return value.Is("test", "dev")
	case "RUSTUP_TOOLCHAIN":
		return value.Is("stable", "beta", "nightly")
	case "RUSTFLAGS", "RUSTDOCFLAGS":
		return only("-D", "-W", "-A", "warnings")
	case "GOWORK", "GOTOOLCHAIN":
		return value.Is("off", "local")
	case "GOCACHE", "GOTMPDIR", "GOLANGCI_LINT_CACHE", "CARGO_TARGET_DIR", "TMPDIR", "XDG_CACHE_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR", "RUFF_CACHE_DIR", "MYPY_CACHE_DIR",
		"PRE_COMMIT_HOME", "PYTHONPYCACHEPREFIX", "COVERAGE_FILE", "MPLCONFIGDIR", "npm_config_cache", "NPM_CONFIG_CACHE", "BUN_TMPDIR", "BUN_INSTALL_CACHE_DIR":
		place := Word(strings.TrimPrefix(string(value), "./"))
		return value.Known() && !strings.Contains(string(value), "..") && (value == "/tmp" || slices.ContainsFunc([]string{"/tmp/", "target/", ".cache/", ".uv-cache"}, place.HasPrefix))
	case "PATH":
		dirs := strings.Split(string(value), ":")
		return slices.Contains(dirs, string(InheritedPath)) && !slices.ContainsFunc(dirs, func(dir string) bool {
			return Word(dir) != InheritedPath && !shell.IsSystemDir(dir+"/") && !isInHome(Word(dir), toolFolders...)
		})
	case "RUSTC_WRAPPER":
		return value == ""
	case "GOFLAGS":
		return only("-mod=", "-count=", "-tags=", "-buildvcs=", "-race", "-trimpath")
	case "IFS":
		return value == ""
	}
	return name == strings.ToUpper(name) && (among(harmless, name) || among(helpers, name) && value.Is("", "cat", "true", ":"))
}

// SteeringVariable reports that the shell or a common program obeys a variable of that name.
func SteeringVariable(name string) bool {
	if name != strings.ToUpper(name) { // zsh ties a few lower-case names to those in upper case
		return Word(name).Is("path", "cdpath", "fpath", "module_path") || among([]string{"*_PROXY", "NPM_*"}, name)
	}
	return among(steering, name)
}

// SecretVariable reports that the variable's name suggests a credential.
func SecretVariable(name string) bool { return among(secrets, name) }

// IsSwitch reports a setting such as UPDATE_GOLDEN=1. It means something only to the project's own code, so a build stays a build with it.
func IsSwitch(setting Word) bool {
	name, value, _ := strings.Cut(string(setting), "=")
	isMadeUp := Word(value).Is("test", "testing", "dummy", "fake", "mock", "test-key", "dummy-key", "fake-key")
	isChoice := Word(value).Is("true", "false", "yes", "no", "on", "off", "always", "never", "auto", "overwrite", "debug", "info", "warn", "error", "json", "offscreen") ||
		strings.Trim(value, "0123456789") == ""
	if isMadeUp && SecretVariable(name) {
		return true
	}
	return (isMadeUp || isChoice) && !SteeringVariable(name) && !SecretVariable(name) &&
		!slices.ContainsFunc(wordsIn(Word(name)), func(word string) bool {
			return slices.Contains(telling, word) || NamesLiveSystem(Word(word)) || Word(word).Is("force", "confirm", "allow", "real", "dry", "acc")
		})
}
