package programs

import (
	"path"
	"slices"
	"strings"
)

// weighty words, in a command's name, say that it destroys or replaces whatever its arguments choose.
var weighty = strings.Fields(`migrate down downgrade rollback restore revert clean cleanup delete remove rm drop reset purge prune wipe destroy deploy scale kill stop restart upgrade`)

// ArgumentsMatter reports a command for which another number or file is another deed, as in helm rollback web 3 or ./clean.sh dist/.
// On a forge, a number only says which pull request, issue or run is meant.
func (c Call) ArgumentsMatter() bool {
	if c.Effects&publish != 0 {
		return !c.Known || !Word(c.Path[0]).Is("gh", "glab")
	}
	return c.Effects&run != 0 && slices.ContainsFunc(c.nameWords(), func(word string) bool { return slices.Contains(weighty, word) })
}

// IsAim reports whether a word of the Form chooses what an unknown command runs against, as in --config qa.json or --port=5432.
func (c Call) IsAim(i int) bool {
	if c.Effects&run == 0 {
		return false
	}
	option, _, attached := strings.Cut(string(c.Form[i]), "=")
	if !attached && !strings.Contains(string(c.Form[i-1]), "=") {
		option = string(c.Form[i-1])
	} else if !attached {
		return false
	}
	return choosesTarget(option) || c.Known && option == "-f"
}

// SaysItDiscardsData reports an unknown command such as rails db:drop, prisma migrate reset or python reset_db.py.
func (c Call) SaysItDiscardsData() bool {
	words := c.nameWords()
	says := func(some ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	return c.Effects&run != 0 && (says("flush", "downgrade", "resetdb", "dropdb") ||
		says("schema") && says("load") || says("db", "database", "migrate", "migration", "schema", "tables") &&
		says("drop", "reset", "wipe", "purge", "truncate", "delete", "destroy", "fresh", "replant", "rollback", "revert", "undo", "down", "zero") ||
		slices.ContainsFunc(c.Form, func(w Word) bool { return w.Is("--accept-data-loss", "--force-reset") }))
}

// nameWords are the words in the names of the program, its script and its subcommands. Those of tests say nothing of what the command does.
func (c Call) nameWords() (words []string) {
	for i, word := range c.Form {
		isScript := i == 0 || (i == 1 || i == 2 && c.Form[1] == "run") && c.Known && !word.IsOption() && !strings.Contains(string(word), " ")
		if name := wordsIn(Word(path.Base(string(word)))); (isScript || !isNoSubcommand(word)) && !slices.Contains(name, "test") {
			words = append(words, name...)
		}
	}
	return words
}
