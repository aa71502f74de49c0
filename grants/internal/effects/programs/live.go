package programs

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// testWords show, in a command's name, that it runs the project's code against whatever it is pointed at.
var testWords = strings.Fields(`test tests t spec unit integration smoke check checks verify coverage cover cov bench benchmark
	pytest unittest jest vitest mocha karma ava rspec phpunit pest ctest nextest tox nox cypress`)

func wordsIn(word Word) []string {
	return strings.FieldsFunc(strings.ToLower(string(word)), func(r rune) bool { return !unicode.IsLetter(r) })
}

// NamesLiveSystem reports a word such as production, settings.prod or https://staging.example.com.
func NamesLiveSystem(word Word) bool {
	return slices.ContainsFunc(wordsIn(word), func(part string) bool {
		return Word(part).Is("prod", "production", "prd", "live", "staging", "preprod")
	})
}

// AimsAtLiveSystem reports tests, or a program that is not known, whose variables or arguments point them at
// production or its like. To build or to install for production is everyday work, and does not count.
func (c Call) AimsAtLiveSystem(environment []Word) bool {
	name := wordsIn(Word(strings.ReplaceAll(strings.Join(c.Path, " ")+" "+c.Name, "e2e", "test")))
	tests := c.Effects&build != 0 && slices.ContainsFunc(name, func(word string) bool { return slices.Contains(testWords, word) })
	if !tests && (c.Effects&(run|build) == 0 || c.Effects&run == 0 && slices.ContainsFunc(name, isBuildWord)) {
		return false
	}
	for _, setting := range environment {
		variable, value, _ := strings.Cut(string(setting), "=")
		if NamesLiveSystem(Word(value)) && !among(aimless, variable) && (tests || !Word(variable).Is("NODE_ENV", "BABEL_ENV")) {
			return true
		}
	}
	for i := 1; i < len(c.Form); i++ {
		option, value, attached := strings.Cut(string(c.Form[i]), "=")
		if !attached {
			option, value = string(c.Form[i-1]), option
		}
		if tests && aimsTests(option, Word(value)) || c.Effects&run != 0 && strings.HasSuffix(strings.ToLower(option), "env") && NamesLiveSystem(Word(value)) {
			return true
		}
	}
	return false
}

// aimless are the variables whose values hold folders and names, and so may say "prod" by chance.
var aimless = strings.Fields(`*PATH *_DIR *HOME GIT_*`)

// aimsTests takes an argument and the option, or other word, before it.
func aimsTests(option string, value Word) bool {
	switch {
	case value.IsOption():
		return NamesLiveSystem(value) && !value.HasPrefix("--no-")
	case choosesTests(option):
		return false
	case option == "-m": // pytest's marks
		return NamesLiveSystem(value) && !slices.Contains(wordsIn(value), "not")
	case Word(option).IsOption() && strings.HasSuffix(option, "host"):
		return isRemote("//" + string(value))
	}
	return value.Is("prod", "production", "staging") || isRemote(string(value)) || choosesTarget(option) && NamesLiveSystem(value)
}

func isBuildWord(word string) bool {
	return Word(word).Is("build", "compile", "assemble", "package", "install", "ci", "sync", "generate", "lint")
}

// choosesTests reports an option whose value picks tests by their names.
func choosesTests(option string) bool {
	return Word(option).Is("-k", "-t", "-g", "-run", "-skip", "--grep", "--testNamePattern", "--tests", "-Dtest", "--ignore", "--deselect")
}

// choosesTarget reports an option or a setting whose value says what the tests run against.
func choosesTarget(option string) bool {
	return Word(option).Is("-e", "-c") || slices.ContainsFunc(targets, func(part string) bool {
		return Word(option).IsOption() && strings.Contains(strings.ToLower(option), part)
	})
}

var targets = strings.Fields(`env stage target profile project config mode settings url host -port database -db -ds -dc tags features stack cluster namespace
	account region server endpoint`)

// isRemote reports the address of another machine.
func isRemote(text string) bool {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return false
	}
	host := address.Hostname()
	return NamesLiveSystem(Word(host)) || strings.Contains(host, ".") && !strings.HasPrefix(host, "127.") && host != "0.0.0.0" && !strings.HasSuffix(host, ".localhost") && !strings.HasSuffix(host, ".test")
}

// IsProse reports an argument of several words that reads as a title or a query, and not as code or as an order to change something.
// previous is the word before it.
func IsProse(previous, word Word) bool {
	if previous.Is("--title", "--description", "--message", "--body", "--note", "--notes", "--comment", "--reason", "--summary") && !word.IsOption() && !word.Splits() {
		return true
	}
	if previous.Is("-c", "-C", "-e", "--command", "run", "runner", "exec", "eval") || strings.Count(string(word), "(") > strings.Count(string(word), " (") { // a call
		return false
	}
	words := wordsIn(word)
	if slices.Contains(words, "select") && slices.Contains(words, "from") { // a program that takes SQL takes any
		return false
	}
	return word.Known() && !word.IsOption() && strings.Count(string(word), " ") >= 2 && !strings.ContainsAny(string(word), ";&|<>$`={}*!") && !strings.Contains(string(word), " -") &&
		!NamesLiveSystem(word) && !slices.ContainsFunc(words, func(part string) bool {
		return slices.Contains(telling, part) && !Word(part).Is("and", "then", "key", "keys", "tag", "image", "docker", "db", "load", "remote") || Word(part).Is("rm", "kill", "truncate", "update", "insert", "alter", "create", "grant", "set", "stop", "restart")
	})
}
