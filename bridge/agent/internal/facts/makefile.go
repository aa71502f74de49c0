package facts

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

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
func makeTask(in taskFile, name string) []task {
	file := in.text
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
	found := task{file: in, name: cmp.Or(name, variables[".DEFAULT_GOAL"])}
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

// makeSettings writes the variables that a step gives to make as lines of its file.
func makeSettings(step grants.Step) (lines string) {
	for _, word := range slices.Concat(step.Variables, step.Operands) {
		if name, _, isSetting := strings.Cut(string(word), "="); isSetting && (!word.Known() || strings.Contains(string(word), "\n")) {
			lines += "\n" + name + "=$(shell)"
		} else if isSetting {
			lines += "\n" + string(word)
		}
	}
	return lines
}
