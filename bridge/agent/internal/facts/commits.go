package facts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// span is the commits that can be reached from tips, and not from bases.
type span struct {
	tips, bases []string
	count       int
	// lines name the newest of them.
	lines []string
}

// revisions is the span as input for --stdin.
func (s span) revisions() string {
	return strings.Join(s.tips, "\n") + strings.Join(append([]string{""}, s.bases...), "\n^") + "\n"
}

// between returns the commits of tips that none of others has. Its bases are just the commits at its edge.
func (r *repo) between(tips, others []string) (found span, err error) {
	if len(tips) == 0 {
		return found, nil
	}
	found.tips = tips
	err = r.lines(span{tips: tips, bases: others}.revisions(), func(line string) {
		id, subject, _ := strings.Cut(line[min(1, len(line)):], " ")
		if strings.HasPrefix(line, "-") {
			found.bases = append(found.bases, id)
			return
		}
		if found.count++; found.count <= maxLines {
			if _, isDraft := r.drafts[id]; isDraft {
				id = draftID
			}
			found.lines = append(found.lines, fmt.Sprintf("%.7s %s", id, subject))
		}
	}, "log", "--ignore-missing", "--boundary", "--format=%m%H %s", "--stdin")
	return found, err
}

// draftID stands where a commit that is yet to be made would have its hash.
const draftID = "·······"

// showCommits adds the commits, what they change in all, and the way to their patch.
func (c *collector) showCommits(r *repo, s span, code, name string) error {
	if s.count == 0 {
		return nil
	}
	c.add(counted(code, name, s.count, s.lines))
	c.offerPatch(r, s)
	if len(s.tips) > 1 {
		return nil // they have no one state to compare
	}
	if parents, isDraft := r.drafts[s.tips[0]]; isDraft {
		for len(parents) > 0 && r.drafts[parents[0]] != nil {
			parents = r.drafts[parents[0]]
		}
		if err := c.showFiles(r, "fact.commits_first", parents[:min(1, len(parents))], s.tips[0]); err != nil || s.count == 1 {
			return err
		}
	}
	return c.showFiles(r, "fact.files_changed", s.bases, s.tips[0])
}

// showFiles adds what differs in tip from the newest of bases, or from nothing.
func (c *collector) showFiles(r *repo, code string, bases []string, tip string) error {
	base, err := r.startOf(bases, tip)
	if err != nil {
		return err
	}
	entries, err := r.entries("diff-tree", "-r", "-z", "--numstat", "-M", "-l200", base, tip)
	if err != nil {
		return err
	}
	type file struct {
		line    string
		changed int
	}
	var files []file
	total := wire.Phrase{Code: "fact.item_lines"}
	for ; len(entries) > 0; entries = entries[1:] {
		fields := strings.SplitN(entries[0], "\t", 3)
		name := fields[len(fields)-1]
		if name == "" && len(entries) > 2 {
			name, entries = entries[1]+" → "+entries[2], entries[2:]
		}
		added, binary := strconv.Atoi(fields[0])
		removed, _ := strconv.Atoi(fields[min(1, len(fields)-1)])
		if total.Count, total.Total = total.Count+added, total.Total+removed; binary == nil {
			name += fmt.Sprintf("  +%d −%d", added, removed)
		}
		files = append(files, file{name, added + removed})
	}
	if len(files) > maxLines {
		slices.SortStableFunc(files, func(a, b file) int { return b.changed - a.changed })
	}
	var lines []string
	for _, f := range files[:min(len(files), maxLines)] {
		lines = append(lines, f.line)
	}
	fact := counted(code, "", len(files), lines)
	fact.Items = []wire.Phrase{total}
	c.add(fact)
	return nil
}

func (r *repo) startOf(bases []string, tip string) (string, error) {
	switch len(bases) {
	case 0:
		return r.output("hash-object", "-t", "tree", "--stdin")
	case 1:
		return bases[0], nil
	}
	return r.output(slices.Concat([]string{"merge-base", tip}, bases[:min(len(bases), maxEnds)])...)
}

func (c *collector) isSecretIn(r *repo, name string) bool {
	return grants.IsSecretFile(name, r.top, c.request.Home)
}

// secretFiles returns those that the commits touch, also under a name that they give to one. options may narrow how.
func (c *collector) secretFiles(r *repo, s span, options ...string) (secret []string, err error) {
	text, err := r.feed(s.revisions(), slices.Concat([]string{"log", "--format=", "--name-status", "-z", "-c", "-M", "-l200", "--reverse", "--topo-order", "--stdin"}, options)...)
	isSecret := map[string]bool{}
	for entries := splitEntries(text); len(entries) > 1 && c.ctx.Err() == nil; {
		names := entries[1:2]
		if renamed().MatchString(entries[0]) && len(entries) > 2 {
			names = entries[1:3]
		}
		for _, name := range names {
			isSecret[name] = isSecret[name] || isSecret[names[0]] || c.isSecretIn(r, name)
		}
		entries = entries[1+len(names):]
	}
	maps.DeleteFunc(isSecret, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(isSecret)), cmp.Or(err, c.ctx.Err())
}

var renamed = pattern(`R\d`)

// patchOptions are those of git log for the changes of every commit, with some files left unread.
func patchOptions(without []string, options ...string) []string {
	args := slices.Concat([]string{"log", "-p", "--cc", "-M", "-l200", "--stdin"}, options)
	if len(without) > 0 {
		args = append(args, "--full-history", "--sparse", "--", ".")
	}
	for _, name := range without {
		args = append(args, ":(exclude,literal)"+name)
	}
	return args
}

// flagCredentials names each file to which any of the commits adds a credential, also if a later one takes it out again.
func (c *collector) flagCredentials(r *repo, spans ...span) {
	var secret, holding []string
	var err error
	for _, s := range spans {
		if s.count == 0 || err != nil {
			continue
		}
		var names []string
		if names, err = c.secretFiles(r, s, "--diff-filter=d"); err == nil {
			var found search
			secret, err = append(secret, names...), r.lines(s.revisions(), found.line, patchOptions(names, "--format=", "-U0", "--diff-filter=d")...)
			found.endFile()
			holding = append(holding, found.holding...)
		}
	}
	c.flag("fact.adds_secret_file", secret)
	c.flag("fact.adds_credential", holding)
	if err != nil {
		c.add(say("fact.credentials_unchecked", ""))
	}
}

// flag names a single file in the label, and lists several.
func (c *collector) flag(code string, names []string) {
	switch names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) {
	case 0:
	case 1:
		c.add(warning(counted(code, names[0], 1, nil)))
	default:
		c.add(warning(counted(code, "", len(names), names)))
	}
}

// search looks through a patch for added lines that hold a credential.
type search struct {
	holding []string
	file    string
	added   strings.Builder
	// columns is how many characters mark each line of the current hunk. It is zero in a file's header.
	columns int
}

func (s *search) line(line string) {
	switch {
	case strings.HasPrefix(line, "diff "):
		s.endFile()
	case strings.HasPrefix(line, "@@"):
		s.columns = len(line) - len(strings.TrimLeft(line, "@")) - 1
	case s.columns == 0:
		if name, found := strings.CutPrefix(strings.TrimSuffix(line, "\t"), "+++ "); found {
			s.file = strings.TrimPrefix(unquoted(name), "b/")
		}
	case len(line) > s.columns && strings.Trim(line[:s.columns], "+") == "":
		s.added.WriteString(line[s.columns:])
		s.added.WriteByte('\n')
	}
}

func (s *search) endFile() {
	if s.added.Len() > 0 && credential.Holds(s.added.String()) {
		s.holding = append(s.holding, s.file)
	}
	s.added.Reset()
	s.columns = 0
}
