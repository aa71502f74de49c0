package facts

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Each reader here returns a task's own text, and nothing if it cannot find it. None runs the runner, which would run the file.

// jsonTasks reads the tasks under a key. A task whose name has the first prefix runs before, and with the second after.
func jsonTasks(key string, prefixes ...string) func(file, name string) []task {
	return func(file, name string) (tasks []task) {
		var whole map[string]json.RawMessage
		var all map[string]any
		if json.Unmarshal([]byte(strings.TrimPrefix(file, "\ufeff")), &whole) != nil || json.Unmarshal(whole[key], &all) != nil || all[name] == nil {
			return nil
		}
		names := []string{name}
		if len(prefixes) == 2 {
			names = []string{prefixes[0] + name, name, prefixes[1] + name}
		}
		for _, each := range names {
			if text := commandsIn(all[each]); text != "" {
				tasks = append(tasks, task{name: each, text: text, shell: text, takesArguments: each == name})
			}
		}
		return tasks
	}
}

func packageName(file string) string {
	var manifest struct{ Name string }
	_ = json.Unmarshal([]byte(file), &manifest) // a broken one has no name
	return manifest.Name
}

// tomlTasks reads the tasks in the table at a path.
func tomlTasks(path ...string) func(file, name string) []task {
	return func(file, name string) []task {
		var table map[string]any
		if toml.Unmarshal([]byte(file), &table) != nil {
			return nil
		}
		for _, key := range path {
			table, _ = table[key].(map[string]any)
		}
		found := task{name: name, text: commandsIn(table[name])}
		if fields, isTable := table[name].(map[string]any); isTable {
			found.needs = strings.Fields(commandsIn(fields["depends"]) + " " + commandsIn(fields["deps"]))
		}
		if found.shell = found.text; table[name] == nil {
			return nil
		}
		return []task{found}
	}
}

// commandsIn takes the shapes in which runners have a task: a text, a list, or a table with one of those.
func commandsIn(value any) string {
	var lines []string
	switch value := value.(type) {
	case string:
		return value
	case []any:
		for _, each := range value {
			lines = append(lines, commandsIn(each))
		}
	case map[string]any:
		for _, key := range []string{"run", "cmd", "shell", "command", "sequence"} {
			lines = append(lines, commandsIn(value[key]))
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// block is a line that is not indented, and the indented ones that follow.
type block struct {
	head string
	body []string
}

func (b block) String() string { return strings.Join(append([]string{b.head}, b.body...), "\n") }

var continued = pattern(`[ \t]*\\\r?\n[ \t]*`)

// blocksOf passes over blank lines and comments, and lines for which within is true, as these end no block.
func blocksOf(text string, within func(line string) bool) (blocks []block) {
	for line := range strings.Lines(text) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.TrimSpace(line) == "" || line[0] == '#' || within != nil && within(line):
		case line[0] != ' ' && line[0] != '\t':
			blocks = append(blocks, block{head: line})
		case len(blocks) > 0:
			blocks[len(blocks)-1].body = append(blocks[len(blocks)-1].body, line)
		}
	}
	return blocks
}

// recipe makes a script of lines that each run in a shell of their own.
func recipe(lines []string) (script string) {
	for _, line := range lines {
		if line = strings.TrimLeft(line, " \t@-+"); line != "" && line[0] != '#' {
			script += "(" + line + "\n)\n"
		}
	}
	return script
}

var (
	makeAssignment = pattern(`^(?:(?:export|override) +)*([\w.-]+) *(\?|\+|:{1,3}|!)?= *(.*)`)
	makeName       = pattern(`^[A-Za-z_]\w*$`)
	makeAnySetting = pattern(`(\w+) *[:?+!]*=`)
	makeCondition  = pattern(`^(ifn?eq|ifn?def|else|endif)\b`)
	makeReference  = pattern(`\$(\$|[@<^*?]|\([^()]*\)|\{[^{}]*\})`)
)

// allKnown is among a Makefile's variables if no other text can set one. One that is not set, such as ARGS, is then empty.
const allKnown = " "

// makeTask reads every rule for a target, and both sides of each condition.
func makeTask(file, name string) []task {
	variables := map[string]string{"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "CURDIR": ".", "PWD": "."}
	blocks := blocksOf(continued().ReplaceAllString(file, " "), makeCondition().MatchString)
	if !strings.Contains(file, "include ") && !strings.Contains(file, "define ") {
		variables[allKnown] = ""
	}
	blocks = slices.DeleteFunc(blocks, func(b block) bool {
		match := makeAssignment().FindStringSubmatch(b.head)
		if match == nil {
			return false
		}
		value, _, _ := strings.Cut(match[3], " #")
		switch old := variables[match[1]]; match[2] {
		case "?":
			value = cmp.Or(old, value)
		case "+":
			value = old + " " + value
		case "!":
			value = "$(shell)"
		}
		variables[match[1]] = strings.TrimSpace(value)
		return true
	})
	for _, match := range makeAnySetting().FindAllStringSubmatch(file, -1) { // in a place that is not followed
		if _, isSet := variables[match[1]]; !isSet {
			variables[match[1]] = "$(shell)"
		}
	}
	found := task{name: cmp.Or(name, variables[".DEFAULT_GOAL"])}
	for _, b := range blocks {
		before, after, isRule := strings.Cut(b.head, ":")
		targets := strings.Fields(expandMake(before, variables, 0))
		if found.name == "" && isRule && len(targets) > 0 && targets[0][0] != '.' && !strings.Contains(before, "%") {
			found.name = targets[0]
		}
		if !isRule || !slices.Contains(targets, found.name) {
			continue
		}
		if match := makeAssignment().FindStringSubmatch(strings.TrimSpace(after)); match != nil { // for this target alone
			variables[match[1]] = "$(shell)"
			continue
		}
		after, _, _ = strings.Cut(after, "#")
		needs, inline, _ := strings.Cut(strings.TrimPrefix(after, ":"), ";")
		variables["@"], variables["^"] = found.name, expandMake(needs, variables, 0)
		found.needs = append(found.needs, strings.Fields(variables["^"])...)
		found.text += b.String() + "\n"
		found.shell += recipe(strings.Split(expandMake(strings.Join(append([]string{inline}, b.body...), "\n"), variables, 0), "\n"))
	}
	if found.text == "" {
		return nil
	}
	return []task{found}
}

// expandMake puts in the variables that are plain text. Any other becomes one that the shell does not know.
func expandMake(text string, variables map[string]string, depth int) string {
	const deepest, longest = 6, 64 << 10
	size := len(text)
	return makeReference().ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference[1:], "(){}")
		value, isSet := variables[name]
		if _, emptyIfUnset := variables[allKnown]; !isSet && emptyIfUnset && makeName().MatchString(name) {
			isSet = os.Getenv(name) == "" // a value from there is not put in, since it may be secret
		}
		switch {
		case reference == "$$":
			return "$"
		case !isSet || name == "shell" || depth == deepest || size > longest:
			return "${UNKNOWN}"
		}
		value = expandMake(value, variables, depth+1)
		size += len(value)
		return value
	})
}

var (
	justHeader     = pattern(`^@?([\w-]+)[^:]*:([^=].*)?$`)
	justAssignment = pattern(`^(?:export +)?([\w-]+) *:= *["'](.*)["'] *$`)
	justAlias      = pattern(`^alias +([\w-]+) *:= *([\w-]+)`)
	interpolation  = pattern(`\{\{.*?\}\}`)
	justName       = pattern(`[\w-]+`)
)

func justTask(file, name string) []task {
	variables, blocks := map[string]string{}, blocksOf(continued().ReplaceAllString(file, " "), nil)
	for _, b := range blocks {
		if match := justAssignment().FindStringSubmatch(b.head); match != nil {
			variables[match[1]] = match[2]
		} else if match := justAlias().FindStringSubmatch(b.head); match != nil && match[1] == name {
			name = match[2]
		}
	}
	for _, b := range blocks {
		match := justHeader().FindStringSubmatch(b.head)
		if match == nil || name != "" && match[1] != name {
			continue
		}
		lines := strings.Split(interpolate(strings.Join(b.body, "\n"), variables), "\n")
		found := task{name: match[1], text: b.String(), shell: recipe(lines), needs: justName().FindAllString(match[2], -1)}
		if first := strings.TrimSpace(lines[0]); shellShebang().MatchString(first) {
			found.shell = strings.Join(lines, "\n")
		} else if strings.HasPrefix(first, "#!") {
			found.shell = ""
		}
		return []task{found}
	}
	return nil
}

func interpolate(text string, variables map[string]string) string {
	return interpolation().ReplaceAllStringFunc(text, func(reference string) string {
		return cmp.Or(variables[strings.Trim(reference, "{} ")], "${UNKNOWN}")
	})
}

// children returns the blocks within one of YAML.
func (b block) children() []block {
	if len(b.body) == 0 {
		return nil
	}
	indent := b.body[0][:len(b.body[0])-len(strings.TrimLeft(b.body[0], " "))]
	var text strings.Builder
	for _, line := range b.body {
		if line = strings.TrimPrefix(line, indent); strings.HasPrefix(line, "- ") && !strings.HasPrefix(b.body[0], indent+"- ") {
			line = "  " + line // a list may stand level with its key
		}
		text.WriteString(line + "\n")
	}
	return blocksOf(text.String(), nil)
}

// value is what follows a key or a dash in YAML, whether on its line or below.
func (b block) value(after string) string {
	_, text, _ := strings.Cut(b.head, after)
	if text = strings.TrimSpace(text); text == "" || text[0] == '|' || text[0] == '>' {
		return strings.Join(b.body, "\n")
	}
	if quote := text[:1]; len(text) > 1 && (quote == `"` || quote == "'") && strings.HasSuffix(text, quote) {
		return text[1 : len(text)-1]
	}
	return text
}

// taskfileTask reads the block style in which Taskfiles are written.
func taskfileTask(file, name string) []task {
	name = cmp.Or(name, "default")
	for _, section := range blocksOf(file, nil) {
		for _, b := range section.children() {
			rest, named := strings.CutPrefix(strings.NewReplacer(`"`, "", "'", "").Replace(b.head), name+":")
			if !strings.HasPrefix(section.head, "tasks:") || !named || rest != "" && rest[0] != ' ' {
				continue
			}
			found := task{name: name, text: b.String(), shell: rest}
			found.addEntries(b.children())
			found.shell = interpolate(found.shell, nil)
			return []task{found}
		}
	}
	return nil
}

func (t *task) addEntries(entries []block) {
	for _, entry := range entries {
		switch key, _, _ := strings.Cut(strings.TrimPrefix(entry.head, "- "), ":"); {
		case key == "cmds":
			t.addEntries(entry.children())
		case key == "deps" || key == "task":
			t.needs = append(t.needs, strings.FieldsFunc(entry.value(":"), func(r rune) bool { return strings.ContainsRune("[], \n", r) })...)
		case key == "cmd" || key == "defer":
			t.shell += "\n" + entry.value(":")
		case strings.HasPrefix(entry.head, "- "):
			t.shell += "\n" + entry.value("- ")
		}
	}
}
