package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Family names the commands that are "the same" as words: its program and
// subcommand, such as "git push". Where those cannot be told, as after an
// option or behind a wrapper, the name is the whole command and has no other member.
func Family(words []string) string {
	switch program := Word(words[0]); {
	case program.is("ls", "cat", "head", "tail", "wc", "grep", "stat", "du", "df", "diff", "echo", "pwd", "cd", "which", "mkdir", "touch", "sleep"):
		words = words[:1] // these have no subcommands, and destroy nothing
	case len(words) > 2 && isSubcommand(program, words[1]) && !takesOperandsOnly(program) && !runsOthers(words):
		words = words[:2]
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = strconv.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// isSubcommand takes a plain name for one, but not what looks like a file or an
// expression, unless the program is an interpreter and that is its script.
func isSubcommand(program Word, word string) bool {
	if word == "" || word[0] == '-' || word[0] == '+' {
		return false
	}
	return programName(program).is("python", "python3", "node", "ruby", "perl", "php") ||
		!strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:", r)
		})
}

// takesOperandsOnly lists programs whose second word says nothing of what the rest will do.
func takesOperandsOnly(program Word) bool {
	return programName(program).is("rm", "rmdir", "mv", "cp", "ln", "dd", "tee", "shred", "chmod", "chown", "kill", "find", "rsync", "scp", "curl", "wget",
		"sort", "uniq", "sed", "awk", "truncate", "install", "patch", "tar", "zip", "unzip", "gzip", "gunzip", "bzip2", "xz", "zstd",
		"chgrp", "pkill", "killall", "psql", "mysql", "sqlite3")
}

// runsOthers reports whether a survey finds more in the command than the command itself.
func runsOthers(words []string) bool {
	v := surveyor{script: New(""), skimmed: map[string]bool{}}
	command := NewCommand(words)
	v.unwrap(command, input{})
	return slices.ContainsFunc(v.Commands, func(c Command) bool { return c.certainty == Yes || !c.program.Known() }) || v.Unread != ""
}
