package facts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// maxScript bounds the characters that are shown of one script. All of it is read for its effects.
const maxScript = 12_000

var (
	shells       = []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "source", "."}
	interpreters = []string{"python", "node", "tsx", "ts-node", "ruby", "perl", "php", "bun", "deno", "Rscript", "lua", "pwsh"}
	// installed finds a program that is the system's or a dependency's, and no script of the project.
	installed    = pattern(`^/(usr|bin|sbin|opt|nix|snap|System)/|(^|/)(node_modules/\.bin|\.?venv/bin|vendor/bin)/`)
	scriptName   = pattern(`\.(sh|py|[cm]?[jt]s|rb|pl|php|lua|R|ps1)$`)
	shellShebang = pattern(`^#!.*\b(ba|da|z|k|a)?sh\b`)
)

// scriptsOf returns the words that name the files whose text a step would run.
func scriptsOf(step grants.Step) (files []grants.Word) {
	first, name := step.Words[0], program(step)
	switch {
	case !step.Effects.Has("run") && !step.Effects.Has("irreversible"):
	case strings.Contains(string(first), "/") && !installed().MatchString(string(first)), scriptName().MatchString(string(first)) && isFileIn(step.Dir, first):
		files = step.Words[:1]
	case has(step, "-c", "-m", "-s"):
	case slices.Contains(shells, name):
		files = step.Operands[:min(1, len(step.Operands))]
	case slices.Contains(interpreters, name):
		files = interpreted(step)
	}
	if files == nil && step.ReadsSQL {
		files = slices.Concat(typedValues(step, "-f", "--file", "-i", "-init"), step.InputFiles)
	}
	if files == nil && step.ScriptOnInput {
		files = step.InputFiles
	}
	return files
}

// interpreted returns an interpreter's script, and those that it loads before. The words after it are the script's own.
func interpreted(step grants.Step) (files []grants.Word) {
	for i, word := range step.Words[1:] {
		before := step.Words[i]
		switch isScript := scriptName().MatchString(string(word)); {
		case word.IsOption() || word.Is("run", "watch"):
		case before.Is("-r", "--require", "--import", "--loader", "--preload"):
			if isScript {
				files = append(files, word)
			}
		case isScript || filepath.Ext(string(word)) == "" && isFileIn(step.Dir, word):
			return append(files, word)
		case !before.IsOption():
			return nil
		}
	}
	return nil
}

func isFileIn(dir string, name grants.Word) bool {
	if !filepath.IsAbs(string(name)) {
		name = grants.Word(filepath.Join(dir, string(name)))
	}
	_, err := os.Lstat(string(name))
	return err == nil
}

func (c *collector) scripts(step grants.Step) error {
	for _, word := range scriptsOf(step) {
		if name, text, err := c.open(step, word); err == nil {
			c.show(say("fact.script", name), text, c.asShell(step, word, text), step.Dir)
		} else if !errors.Is(err, errShown) {
			return err
		}
	}
	return nil
}

var (
	// ownFolder and itsPath find the ways in which a script finds the folder where it lies.
	ownFolder = pattern(`\$\( *dirname +(-- +)?"?\$(0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(\[0\])?\})"? *\)`)
	itsPath   = pattern(`\$\( *cd +(?:-- +)?"?(\$\{script_folder\})"?([/.]*)"?[ &>/\w]* && pwd( -P)? *\)`)
)

// asShell returns what a shell would do for the text of the step's file. That is nothing for another language.
func (c *collector) asShell(step grants.Step, file grants.Word, text string) (shell string) {
	isShell := strings.HasSuffix(string(file), ".sh") || !scriptName().MatchString(string(file))
	if strings.HasPrefix(text, "#!") {
		isShell = shellShebang().MatchString(text)
	}
	switch {
	case step.ReadsSQL:
		for line := range strings.Lines(text) {
			if line, _, _ = strings.Cut(strings.TrimSpace(line), "--"); grants.DiscardsData(line) {
				statement, _ := quoted([]grants.Word{grants.Word(display.Line(line))}) // it has no control characters
				shell += program(step) + statement + "\n"
			}
		}
		return shell
	case !slices.Contains(shells, program(step)) && (file != step.Words[0] || !isShell):
		return ""
	case !ownFolder().MatchString(text) || is(step, "source", "."):
		return text
	}
	path, _ := c.pathOf(step, file) // it was read
	folder, _ := quoted([]grants.Word{grants.Word(filepath.Dir(path))})
	text = itsPath().ReplaceAllString(ownFolder().ReplaceAllLiteralString(text, "${script_folder}"), "$1$2")
	return "script_folder=" + strings.TrimSpace(folder) + "\n" + text
}

// show adds the text of a script or a task, and what mayi reads in shell, which is that text as a shell would get it.
func (c *collector) show(fact wire.Fact, text, shell, dir string) {
	key := digest(fact.Phrase, text, shell, dir)
	script := c.within(shell, dir)
	c.addEffects(script.Grave...)
	if c.shown[key] {
		return
	}
	c.shown[key] = true
	c.mark(key)
	if len(script.Grave) > 0 {
		grave := counted("fact.script_grave", fact.Text, len(script.GraveParts), script.GraveParts)
		grave.Items = effectPhrases(script.Grave)
		c.add(warning(grave))
	}
	if shell != "" {
		fact.Items = effectPhrases(script.Effects)
	}
	fact.Body = display.Shorten(strings.Trim(text, "\n"), maxScript)
	c.add(fact)
	c.descend(script)
}

func effectPhrases(effects []string) (phrases []wire.Phrase) {
	for _, effect := range effects {
		if effect != "read" || len(effects) == 1 {
			phrases = append(phrases, wire.Phrase{Code: "effect." + effect})
		}
	}
	return phrases
}

// quoted writes words as further arguments of a command.
func quoted(words []grants.Word) (text string, err error) {
	texts, err := known(words)
	for _, word := range texts {
		if word, err = syntax.Quote(word, syntax.LangBash); err != nil {
			return "", err
		}
		text += " " + word
	}
	return text, err
}
