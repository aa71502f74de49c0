package text

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// codesOf returns each message of a catalogue, with its plural forms joined.
func codesOf(t *testing.T, file string) map[string]string {
	source, _ := catalogues.ReadFile(file)
	var sections map[string]map[string]any
	if err := toml.Unmarshal(source, &sections); err != nil {
		t.Fatal(err)
	}
	messages := map[string]string{}
	for section, entries := range sections {
		for name, message := range entries {
			if forms, isPlural := message.(map[string]any); isPlural {
				message = forms["other"]
			}
			messages[section+"."+name], _ = message.(string)
		}
	}
	return messages
}

// literals returns the quoted words in the program's Go and templates.
func literals(t *testing.T) map[string]bool {
	found, quoted := map[string]bool{}, regexp.MustCompile(`"([a-z_.-]+)"`)
	for _, folder := range []string{"bridge", "cmd", "config", "grants", "mailer", "store"} {
		err := filepath.WalkDir(filepath.Join("../../../..", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || strings.HasSuffix(path, "_test.go") || !slices.Contains([]string{".go", ".html"}, filepath.Ext(path)) {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range quoted.FindAllSubmatch(source, -1) {
				found[string(match[1])] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func TestNoMessageIsMissingOrUnused(t *testing.T) {
	english, used := codesOf(t, "en.toml"), literals(t)
	// Only the causes that a release stored have these.
	for _, name := range strings.Fields("too_long other_word narrowed taken_back question negation condition delay doubt sarcasm sign other_language") {
		used["answer."+name] = true
	}
	used["doubt.afterthought"] = true
	sections := map[string]bool{}
	for code := range english {
		section, name, _ := strings.Cut(code, ".")
		sections[section] = true
		// Some codes are put together from a section and a constant, such as a status.
		if !used[code] && (!used[section+"."] || !used[name]) {
			t.Errorf("%s is unused", code)
		}
	}
	for literal := range used {
		section, name, _ := strings.Cut(literal, ".")
		isFile := slices.Contains([]string{"html", "css", "js", "json", "toml", "txt"}, name)
		if _, known := english[literal]; sections[section] && name != "" && !known && !isFile {
			t.Errorf("%s is missing", literal)
		}
	}
}

func TestEveryLanguageHasTheSameMessagesAndGaps(t *testing.T) {
	gaps := func(message string) []string {
		return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\.(Text|Who|Because|Items|Command|Tool|Path|Size)\b`).FindAllString(message, -1))))
	}
	english := codesOf(t, "en.toml")
	files, _ := fs.Glob(catalogues, "*.toml")
	for _, file := range files {
		other, words := codesOf(t, file), load(strings.TrimSuffix(file, ".toml"))
		all := maps.Clone(english)
		maps.Copy(all, other)
		for code := range all {
			if english[code] == "" || other[code] == "" || !slices.Equal(gaps(english[code]), gaps(other[code])) {
				t.Errorf("%s: %s is %q, and %q in English", file, code, other[code], english[code])
			}
			if section, _, _ := strings.Cut(code, "."); section == "summary" || section == "fact" {
				action := &store.Action{Command: "c", Tool: "t", Paths: []string{"p"}}
				if _, err := words.phrase(wire.Phrase{Code: code, Text: "p", Count: 2}, action, section+"."); err != nil {
					t.Errorf("%s: %v", file, err)
				}
			} else if said := words.With(code, Args{Text: "t", Who: "w", Count: 2, Because: []Args{{Code: "label.detail"}}}); said == code+" t" {
				t.Errorf("%s: %s cannot be worded", file, code)
			}
		}
	}
}

func TestEveryCatalogueIsALanguageWhoseButtonsWork(t *testing.T) {
	if files, _ := fs.Glob(catalogues, "*.toml"); len(files) != len(config.Languages) {
		t.Fatalf("the catalogues are %s, and config.Languages has %s", files, config.Languages)
	}
	for _, language := range config.Languages {
		words := In(language)
		if tag := words.Say("language.tag"); !strings.HasPrefix(tag, string(language)) {
			t.Errorf("%s.toml has the tag %q", language, tag)
		}
		for code, want := range map[string]grants.Answer{"letter.word_allow": grants.Allow, "letter.word_always": grants.Always, "letter.word_deny": grants.Deny} {
			if got := grants.ReadReply(grants.Typing(words.Say(code)), config.Replies{}).Answer; got != want {
				t.Errorf("%s.toml: the button for %s would count as %s; use a word that mayi reads", language, code, got)
			}
		}
	}
}
