package facts

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// remote is what is known here of the other side of a push.
type remote struct {
	// name is empty for an address that no setting names.
	name      string
	addresses []string
	// refs are by their names on the remote.
	refs map[string]string
	// has are commits of this repository that the remote has too.
	has []string
	// fetched are the patterns of the refs of which refs would know, as of the last fetch.
	fetched []string
	// seen is set if refs were read from the remote itself, which is a folder on this machine.
	seen bool
	// defaultBranch is a full name.
	defaultBranch string
}

// defaultRemote is where git push goes if it is not told.
func (s settings) defaultRemote(branch string) string {
	names := s.remotes()
	if len(names) != 1 {
		names = []string{"origin"}
	}
	return cmp.Or(s.get("branch."+branch+".pushremote"), s.get("remote.pushdefault"), s.get("branch."+branch+".remote"), names[0])
}

func (s settings) remotes() (names []string) {
	for key := range s {
		if name, matches := wildcard("remote.*.url", key); matches {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// rewritten applies the longest of the settings url.BASE.insteadof, or of another such, that fits the address.
func (s settings) rewritten(address, setting string) (result string, applied bool) {
	result, longest := address, -1
	for key, prefixes := range s {
		base, matches := wildcard("url.*."+setting, key)
		for _, prefix := range prefixes {
			if matches && strings.HasPrefix(address, prefix) && len(prefix) > longest {
				result, longest = base+address[len(prefix):], len(prefix)
			}
		}
	}
	return result, longest >= 0
}

func (s settings) pushAddresses(remote string) (addresses []string) {
	given, forPushing := s["remote."+remote+".pushurl"], true
	if len(given) == 0 {
		given, forPushing = s["remote."+remote+".url"], false
	}
	if len(given) == 0 {
		given = []string{remote}
	}
	for _, address := range given {
		rewritten, applied := s.rewritten(address, "pushinsteadof")
		if forPushing || !applied {
			rewritten, _ = s.rewritten(address, "insteadof")
		}
		addresses = append(addresses, rewritten)
	}
	return addresses
}

// remoteOf takes a remote's name or an address.
func (r *repo) remoteOf(s settings, given string) *remote {
	to := &remote{addresses: s.pushAddresses(given), refs: map[string]string{}}
	if slices.Contains(s.remotes(), given) {
		to.name = given
	}
	// What was fetched says nothing of a pushurl that names another repository.
	for _, name := range s.remotes() {
		fetched, _ := s.rewritten(s["remote."+name+".url"][0], "insteadof")
		isOther := func(address string) bool { return repositoryIn(address) != repositoryIn(fetched) }
		if (name == given || to.name == "" && fetched == to.addresses[0]) && !slices.ContainsFunc(to.addresses, isOther) {
			to.readTracking(r, s, name)
		}
	}
	to.has = slices.Collect(maps.Values(to.refs))
	if len(to.addresses) == 1 {
		to.readFolder(r)
	}
	for _, name := range []string{strings.TrimPrefix(to.defaultBranch, branches), s.get("init.defaultbranch"), "main", "master"} {
		if to.defaultBranch = branches + name; to.refs[to.defaultBranch] != "" {
			return to
		}
	}
	to.defaultBranch = ""
	return to
}

// repositoryIn is the owner and the name in an address, which stay the same over SSH and HTTPS.
func repositoryIn(address string) string {
	names := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	return strings.TrimSuffix(strings.Join(names[max(len(names)-2, 0):], "/"), ".git")
}

func (to *remote) readFolder(r *repo) {
	dir := strings.TrimPrefix(to.addresses[0], "file://")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.top, dir)
	}
	if strings.Contains(dir[len(filepath.VolumeName(dir)):], ":") || strings.HasPrefix(dir, `\\`) { // another host
		return
	}
	for _, gitDir := range []string{filepath.Join(dir, ".git"), dir, dir + ".git"} {
		if _, err := os.Stat(gitDir); err != nil {
			continue
		}
		if refs, _, err := r.real.refs("--git-dir=" + gitDir); err == nil {
			to.has, to.refs, to.seen = r.nearest(refs, to.refs), refs, true
			to.defaultBranch, _ = r.real.output("--git-dir="+gitDir, "symbolic-ref", "-q", "HEAD") // a detached HEAD names none
			return
		}
	}
}

// nearest returns the commit of each ref or, if that was never fetched, the one that last was.
func (r *repo) nearest(refs, tracked map[string]string) (ids []string) {
	found, _ := r.feed(strings.Join(slices.Collect(maps.Values(refs)), "\n")+"\n", "cat-file", "--batch-check=%(objectname)") // without it, more commits count as new
	missing := map[string]bool{}
	for line := range strings.Lines(found) {
		id, rest, _ := strings.Cut(line, " ")
		missing[id] = rest != ""
	}
	for ref, id := range refs {
		if missing[id] {
			id = cmp.Or(tracked[ref], id)
		}
		ids = append(ids, id)
	}
	return ids
}

func (to *remote) readTracking(r *repo, s settings, name string) {
	for _, spec := range s["remote."+name+".fetch"] {
		there, here, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		to.fetched = append(to.fetched, there)
		for ref, id := range r.refs {
			if mapped, matches := mapRef(here, there, ref); matches {
				to.refs[mapped] = id
			}
		}
		if mapped, matches := mapRef(here, there, r.targets["refs/remotes/"+name+"/HEAD"]); matches {
			to.defaultBranch = mapped
		}
	}
}

// wouldKnow reports whether a ref that refs lacks is one that the remote lacks.
func (to *remote) wouldKnow(ref string) bool {
	return to.seen || slices.ContainsFunc(to.fetched, func(pattern string) bool { _, matches := wildcard(pattern, ref); return matches })
}

// wildcard matches a pattern that has at most one *, and returns what that stands for.
func wildcard(pattern, name string) (middle string, matches bool) {
	before, after, wild := strings.Cut(pattern, "*")
	if !wild {
		return "", name == pattern && name != ""
	}
	middle, starts := strings.CutPrefix(name, before)
	middle, ends := strings.CutSuffix(middle, after)
	return middle, starts && ends
}

// mapRef takes a ref from one side of a refspec to the other.
func mapRef(from, to, ref string) (string, bool) {
	middle, matches := wildcard(from, ref)
	return strings.Replace(to, "*", middle, 1), matches
}

// withoutLogin drops the password of an address, and for HTTP the user's name too, which is often a token.
func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	if parsed.User = url.User(parsed.User.Username()); strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
	}
	return parsed.String()
}
