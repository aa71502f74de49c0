package facts

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"gopkg.in/yaml.v3"
)

// Each reader here returns a task's own text, and nothing if it cannot find it. None runs the runner, which would run the file.

// table decodes a file of JSON, YAML or TOML. A broken one is empty.
func (f taskFile) table() (table map[string]any) {
	text := []byte(strings.TrimPrefix(f.text, "\ufeff"))
	switch filepath.Ext(f.path) {
	case ".json", ".jsonc":
		text, _ = hujson.Standardize(text)
		_ = json.Unmarshal(text, &table)
	case ".yml", ".yaml":
		_ = yaml.Unmarshal(text, &table)
	default:
		_ = toml.Unmarshal(text, &table)
	}
	return table
}

// inTable reads the tasks under a dotted key. parts are the names of all that runs for one, in which % stands for its own.
func inTable(key string, parts ...string) func(taskFile, string) []task {
	return func(file taskFile, name string) (tasks []task) {
		whole := file.table()
		all := whole
		for key := range strings.SplitSeq(key, ".") {
			all, _ = all[key].(map[string]any)
		}
		name = cmp.Or(name, "default")
		for _, part := range parts {
			found := task{file: file, name: strings.Replace(part, "%", name, 1), takesArguments: part == "%"}
			if all[name] == nil || all[found.name] == nil {
				continue
			}
			fields, _ := all[found.name].(map[string]any)
			found.needs = strings.Fields(commandsIn([]any{fields["deps"], fields["depends"], fields["depends-on"], fields["dependencies"]}))
			found.text = commandsIn(all[found.name])
			found.shell = interpolate(found.text, func(name string) string {
				own, _ := fields["vars"].(map[string]any)
				shared, _ := whole["vars"].(map[string]any)
				value, isOwn := own[name]
				if !isOwn {
					value = shared[name]
				}
				text, _ := value.(string)
				return text
			})
			tasks = append(tasks, found)
		}
		return tasks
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
		if other, calls := value["task"].(string); calls {
			return "task " + other
		}
		if words, isSplit := value["cmd"].([]any); isSplit {
			return strings.ReplaceAll(commandsIn(words), "\n", " ")
		}
		for _, key := range []string{"run", "cmd", "cmds", "defer", "shell", "command", "sequence", "composite", "chain"} {
			lines = append(lines, commandsIn(value[key]))
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

var interpolation = pattern(`\{\{.*?\}\}`)

// interpolate puts in each {{NAME}} or {{.NAME}} that is plain text. Any other becomes a variable that the shell does not know.
func interpolate(text string, valueOf func(name string) string) string {
	return interpolation().ReplaceAllStringFunc(text, func(reference string) string {
		if value := valueOf(strings.Trim(reference, "{}. ")); value != "" && !strings.Contains(value, "{{") {
			return value
		}
		return "${UNKNOWN}"
	})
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
	justHeader     = pattern(`^@?([\w-]+) *([^:]*):([^=].*)?$`)
	justAssignment = pattern(`^(?:export +)?([\w-]+) *:= *["'](.*)["'] *$`)
	justAlias      = pattern(`^alias +([\w-]+) *:= *([\w-]+)`)
	taskName       = pattern(`[\w-]+`)
)

func justTask(file taskFile, name string) []task {
	variables, blocks := map[string]string{}, blocksOf(continued().ReplaceAllString(file.text, " "), nil)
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
		lines := strings.Split(interpolate(strings.Join(b.body, "\n"), func(name string) string { return variables[name] }), "\n")
		found := task{file: file, name: match[1], text: b.String(), shell: recipe(lines), needs: taskName().FindAllString(match[3], -1), takesArguments: match[2] != ""}
		if first := strings.TrimSpace(lines[0]); shellShebang().MatchString(first) {
			found.shell = strings.Join(lines, "\n")
		} else if strings.HasPrefix(first, "#!") {
			found.shell = ""
		}
		return []task{found}
	}
	return nil
}

var (
	rakeHeader  = pattern(`^task[ (]+[:"']?([\w-]+)(.*)`)
	rakeCommand = pattern(`\b(?:sh|system|exec)[ (]+(?:"((?:[^"\\]|\\.)*)"|'([^']*)')|` + "`([^`]*)`")
	rubyCode    = pattern(`#\{.*?\}`)
)

// rakeTask reads a task that stands outside any namespace, and the commands in it that are one string.
func rakeTask(file taskFile, name string) (tasks []task) {
	for _, b := range blocksOf(file.text, nil) {
		if match := rakeHeader().FindStringSubmatch(b.head); match != nil && match[1] == cmp.Or(name, "default") {
			found := task{file: file, name: match[1], text: b.String(), needs: taskName().FindAllString(match[2], -1)}
			for _, command := range rakeCommand().FindAllStringSubmatch(found.text, -1) {
				found.shell += recipe([]string{rubyCode().ReplaceAllLiteralString(strings.Join(command[1:], ""), "${UNKNOWN}")})
			}
			tasks = append(tasks, found)
		}
	}
	return tasks
}
