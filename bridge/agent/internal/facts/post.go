package facts

import (
	"errors"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/grants"
)

// isPost reports a step that publishes a text: a pull request, an issue, a comment, a review, a release or a gist.
func isPost(step grants.Step) bool {
	if len(step.Path) < 2 || program(step) != "gh" && program(step) != "glab" {
		return false
	}
	return is(step, "gh gist create") || step.Path[1] == "api" && len(apiFiles(step)) > 0 || len(step.Path) == 3 &&
		slices.Contains([]string{"pr", "mr", "issue", "release"}, step.Path[1]) &&
		slices.Contains([]string{"create", "new", "comment", "note", "edit", "update", "review", "merge", "close"}, step.Path[2])
}

func apiFiles(step grants.Step) []grants.Word {
	files := typedValues(step, "--input")
	for _, field := range typedValues(step, "-F", "--field") {
		if _, file, fromFile := strings.Cut(string(field), "=@"); fromFile {
			files = append(files, grants.Word(file))
		}
	}
	return files
}

// catsFile finds the file of a text such as --body "$(cat notes.md)".
var catsFile = pattern(` (?:-[bncdmN]|--body|--notes|--comment|--description|--message)[ =]+"\$\((?:cat +|< *)['"]?([^\s'"$()|;&<>*?-][^\s'"$()|;&<>*?]*)['"]? *\)"`)

func (c *collector) post(step grants.Step) error {
	switch step.Path[1] {
	case "api":
		return c.postFiles(step, apiFiles(step))
	case "gist":
		descriptions := typedValues(step, "-d", "--desc", "-f", "--filename")
		return c.postFiles(step, slices.DeleteFunc(slices.Clone(step.Operands), func(word grants.Word) bool { return slices.Contains(descriptions, word) }))
	}
	textOptions := []string{"-b", "--body", "-n", "--notes", "-c", "--comment"}
	if program(step) == "glab" {
		textOptions = []string{"-d", "--description", "-m", "--message", "-N", "--notes"}
	}
	titles, err := known(typedValues(step, "-t", "--title", "--subject"))
	for _, title := range titles {
		c.add(say("fact.post_title", title))
	}
	if slices.ContainsFunc(step.Words, func(word grants.Word) bool {
		return word.HasPrefix("--fill") || word.Is("--generate-notes", "--notes-from-tag")
	}) {
		c.add(say("fact.post_generated", ""))
	}
	files := typedValues(step, "-F", "--body-file", "--notes-file")
	for _, text := range typedValues(step, textOptions...) {
		switch catted := catsFile().FindAllStringSubmatch(step.Text, 2); {
		case text.IsOption() && !strings.ContainsAny(string(text), " \n"): // -c takes no value in a review
		case text.Known():
			c.showPost("", string(text))
		case len(text) == 1 && len(catted) == 1:
			files = append(files, grants.Word(catted[0][1]))
		default:
			err = errUnknown
		}
	}
	return errors.Join(c.postFiles(step, files), err)
}

func (c *collector) postFiles(step grants.Step, files []grants.Word) error {
	for _, word := range files {
		if word == "-" && step.Input != "" && step.Input.Known() {
			c.showPost("", string(step.Input))
			continue
		} else if word == "-" && len(step.InputFiles) == 1 {
			word = step.InputFiles[0]
		}
		if name, text, err := c.open(step, word); err == nil {
			c.showPost(name, text)
		} else if !errors.Is(err, errShown) {
			return err
		}
	}
	return nil
}

func (c *collector) showPost(file, text string) {
	fact := say("fact.post_text", file)
	fact.Body = display.Shorten(strings.Trim(text, "\n"), maxScript)
	c.add(fact)
	c.mark("post", text)
}
