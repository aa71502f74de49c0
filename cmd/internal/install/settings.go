package install

import (
	"errors"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// settings are the file in which a host keeps the user's hooks.
type settings struct {
	host
	*jsonFile
	// program is the running mayi, whose hooks are ours whatever its name.
	program string
}

func readSettings(name, program string) (*settings, error) {
	h, err := findHost(name)
	if err != nil {
		return nil, err
	}
	f, err := readJSON(h.path, name == gemini)
	return &settings{h, f, program}, err
}

// placed is a hook and where it stands.
type placed struct {
	entry
	// invalid tells of a field of the wrong type.
	invalid     error
	ours        bool
	event       string
	matcher     *string
	group, slot int
	// node identifies the hook while others come and go.
	node hujson.ValueTrimmed
}

// hooks lists every hook in the file, in order.
func (s *settings) hooks() []placed {
	var all []placed
	for _, event := range members(find(&s.root, s.events...)) {
		if event.Value.Value.Kind() != '[' || s.groups(nameOf(event)).Value != event.Value.Value {
			continue // no list of groups, or one that a later member of its name hides
		}
		for g, group := range children(&event.Value) {
			for slot, hook := range children(find(group, "hooks")) {
				if hook.Value.Kind() != '{' {
					continue
				}
				p := placed{event: nameOf(event), group: g, slot: slot, node: hook.Value}
				p.invalid = errors.Join(decode(hook, &p.entry), decode(find(group, "matcher"), &p.matcher))
				p.ours = p.callsMayi(s.program)
				all = append(all, p)
			}
		}
	}
	return all
}

func (s *settings) ourHooks() []placed {
	return slices.DeleteFunc(s.hooks(), func(p placed) bool { return !p.ours })
}

func (s *settings) pathOf(event string) []string { return slices.Concat(s.events, []string{event}) }

func (s *settings) groups(event string) *hujson.Value { return find(&s.root, s.pathOf(event)...) }

func (p placed) matchesAll() bool {
	return p.matcher == nil || slices.Contains([]string{"", "*", ".*"}, *p.matcher)
}

// put leaves want as our only hook. It keeps the place of one that is there, since Codex knows hooks by their place.
func (s *settings) put(event string, want entry) error {
	ours := s.ourHooks()
	i := slices.IndexFunc(ours, func(p placed) bool { return p.event == event && p.invalid == nil && p.matchesAll() })
	if i < 0 {
		defer s.drop(ours)
		return s.add(event, want)
	}
	if old := ours[i]; !reflect.DeepEqual(old.entry, want) {
		list := find(children(s.groups(event))[old.group], "hooks")
		children(list)[old.slot].Value = encode(s.jsonFile, want, len(s.events)+4)
		s.note("changed the %s hook to: %s", event, want)
		s.noteWait(want)
	}
	s.drop(slices.Delete(ours, i, i+1))
	return nil
}

func (s *settings) add(event string, want entry) error {
	groups, err := s.ensure(s.pathOf(event), &hujson.Array{})
	if err != nil {
		return err
	}
	list, depth := groups.Value.(*hujson.Array), len(s.events)+2
	added := hujson.Value{Value: encode(s.jsonFile, group{Matcher: "*", Hooks: []entry{want}}, depth)}
	added.BeforeExtra, list.AfterExtra = s.makeRoom(list.AfterExtra, depth)
	list.Elements = append(list.Elements, added)
	s.note("added a %s hook: %s", event, want)
	s.noteWait(want)
	return nil
}

func (s *settings) noteWait(e entry) { s.note("%s waits %s for it", s.name, short(s.wait(e))) }

// drop removes hooks, and whatever that leaves empty.
func (s *settings) drop(hooks []placed) {
	for _, hook := range slices.Backward(hooks) {
		groups := s.groups(hook.event)
		group := children(groups)[hook.group]
		list := find(group, "hooks")
		if remove(list, children(list)[hook.slot]); len(children(list)) == 0 {
			remove(groups, group)
			s.prune(s.pathOf(hook.event)...)
		}
		s.note("removed the %s hook: %s", hook.event, hook.entry)
	}
}

// enable throws ZCode's main switch, without which it runs no hook.
func (s *settings) enable() error {
	if s.is("true", "hooks", "enabled") {
		return nil
	}
	value, err := s.ensure([]string{"hooks", "enabled"}, hujson.Bool(false))
	if err != nil {
		return err
	}
	value.Value = hujson.Bool(true)
	s.note("set hooks.enabled to true, which is for all hooks")
	return nil
}

// dropLoneSwitch removes ZCode's main switch when it has nothing left to switch on.
func (s *settings) dropLoneSwitch() {
	if hooks := find(&s.root, "hooks"); len(children(hooks)) == 1 && s.is("true", "hooks", "enabled") {
		remove(&s.root, hooks)
	}
}
