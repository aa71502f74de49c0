package programs

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// dataModules and dataAttributes are all that a program may import and look up. None leads to the system, or to a module that does.
	dataModules    = strings.Fields(`json sys re yaml tomllib ast csv collections`)
	dataAttributes = strings.Fields(`load loads safe_load safe_load_all parse DictReader dumps stdin stdout stderr exit read readlines JSONDecodeError
		get keys values items append extend add sort setdefault update pop count index find join split rsplit splitlines strip lstrip rstrip replace lower upper
		startswith endswith ljust rjust search match findall sub group Counter defaultdict most_common`)
	// reaching are the keywords and built-in names that lead beyond those.
	reaching = strings.Fields(`from case class eval exec compile getattr setattr delattr globals locals vars breakpoint help license copyright credits open`)

	// pythonToken takes one import statement, opening of a file to read, string, comment, name, number or sign. It takes nothing but ASCII outside strings.
	pythonToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:import +(?P<modules>[\w, ]+)(?:[;\n]|$)|open\(['"](?P<file>[\w./ @+-]+)['"](?:, ?['"]rb?['"])?(?:, ?encoding=['"]utf-8['"])?\)|` +
			`(?P<prefix>[a-zA-Z]{0,2})(?P<text>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")|#[^\n]*|\d+\.\d+|(?P<dot>\.\s*)?(?P<name>\w+)|[-+*/%<>=!&|^~,:;()\[\]{} \t\n])`)
	})
	pythonField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([^{}#]*)\}`) })
)

// readsData knows Python as a stand-in for jq: a program that parses JSON or its like, and can only print.
func (p *parser) readsData(programs []Word) bool {
	if len(programs) != 1 || !programs[0].Known() {
		return false
	}
	code := string(programs[0])
	has := func(text string) bool { return strings.Contains(code, text) }
	// Where a long string ends is not worked out.
	if has(`"""`) || has("'''") || has("\r") || !slices.ContainsFunc([]string{"load", ".parse(", "DictReader"}, has) {
		return false
	}
	if has("yaml") && strings.Count(code, "load") != strings.Count(code, "safe_load") { // yaml.load may make any object
		return false
	}
	files, onlyReads := scanPython(code)
	if onlyReads {
		p.use(Read, files...)
	}
	return onlyReads
}

// scanPython returns the files that the code opens, and whether every token of it is known to be harmless.
func scanPython(code string) (files []Word, harmless bool) {
	for code != "" {
		token := pythonToken().FindStringSubmatch(code)
		if token == nil {
			return nil, false
		}
		code = code[len(token[0]):]
		part := func(name string) string { return token[pythonToken().SubexpIndex(name)] }
		for module := range strings.FieldsSeq(strings.ReplaceAll(part("modules"), ",", " ")) {
			if !slices.Contains(dataModules, module) {
				return nil, false
			}
		}
		switch name := part("name"); {
		case part("file") != "":
			files = append(files, Word(part("file")))
		case part("dot") != "":
			if !slices.Contains(dataAttributes, name) && (name[0] < '0' || name[0] > '9') {
				return nil, false
			}
		case name == "import" || slices.Contains(reaching, name) || strings.HasPrefix(name, "__"):
			return nil, false
		case strings.ContainsAny(part("prefix"), "fFtT"): // its fields are code
			if strings.ContainsAny(pythonField().ReplaceAllString(part("text"), ""), "{}") {
				return nil, false
			}
			for _, field := range pythonField().FindAllStringSubmatch(part("text"), -1) {
				more, harmless := scanPython(field[1])
				if files = append(files, more...); !harmless {
					return nil, false
				}
			}
		}
	}
	return files, true
}
