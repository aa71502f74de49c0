package install

import (
	"errors"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// settings are the file in which a host keeps the user's hooks.
type settings struct {
	host *hosts.Host
	hosts.Settings
	*jsonFile
	path string
	// program is the running mayi, whose hooks are ours whatever its name.
	program string
}

// readSettings returns the path even if the file cannot be read.
func readSettings(name, program string) (*settings, error) {
	host, err := hosts.Named(name)
	if err != nil {
		return new(settings), err
	}
	s := &settings{host: host, Settings: host.Settings, program: program}
	s.path, err = s.Path()
	if err == nil {
		s.jsonFile, err = readJSON(s.path, s.Comments)
	}
	return s, err
}

// group is the hooks of one event for some tools.
type group struct {
	Matcher *string `json:"matcher,omitempty"`
	Hooks   []entry `json:"hooks"`
}

// placed is a hook and where it stands.
type placed struct {
	entry
	// invalid tells of a field of the wrong type.
	invalid     error
	ours        bool
	event       string
	role        hosts.Role
	matcher     *string
	group, slot int
	// node identifies the hook while others come and go.
	node hujson.ValueTrimmed
}

// hooks lists every hook in the file, in order.
func (s *settings) hooks() []placed {
	var all []placed
	for _, event := range members(find(&s.root, s.Hooks...)) {
		if event.Value.Value.Kind() != '[' || s.groups(nameOf(event)).Value != event.Value.Value {
			continue // no list of groups, or one that a later member of its name hides
		}
		for g, group := range children(&event.Value) {
			for slot, hook := range s.entriesOf(group) {
				if hook.Value.Kind() != '{' {
					continue
				}
				p := placed{event: nameOf(event), role: s.host.Event(nameOf(event)).Role, group: g, slot: slot, node: hook.Value}
				p.invalid = errors.Join(decode(hook, &p.entry), decode(find(group, "matcher"), &p.matcher))
				p.ours = p.callsMayi(s.program)
				all = append(all, p)
			}
		}
	}
	return all
}

// entriesOf takes an entry of a flat list for a group of one.
func (s *settings) entriesOf(group *hujson.Value) []*hujson.Value {
	if s.Flat {
		return []*hujson.Value{group}
	}
	return children(find(group, "hooks"))
}

func (s *settings) ourHooks() []placed {
	return slices.DeleteFunc(s.hooks(), func(p placed) bool { return !p.ours })
}

func (s *settings) pathOf(event string) []string { return slices.Concat(s.Hooks, []string{event}) }

func (s *settings) groups(event string) *hujson.Value { return find(&s.root, s.pathOf(event)...) }

func (p placed) matchesAll() bool {
	return p.matcher == nil || slices.Contains([]string{"", "*", ".*"}, *p.matcher)
}

// put leaves the wanted hooks as our only ones.
func (s *settings) put(wanted []wish) error {
	var kept []hujson.ValueTrimmed
	for _, want := range wanted {
		node, err := s.place(want)
		if err != nil {
			return err
		}
		kept = append(kept, node)
	}
	s.drop(slices.DeleteFunc(s.ourHooks(), func(p placed) bool { return slices.Contains(kept, p.node) }))
	return nil
}

// place returns the node of the hook. It keeps the place of one that is there, since Codex knows hooks by their place.
func (s *settings) place(want wish) (hujson.ValueTrimmed, error) {
	ours := s.ourHooks()
	i := slices.IndexFunc(ours, func(p placed) bool {
		return p.event == want.event && p.Wakes == want.entry.Wakes && p.invalid == nil && p.matchesAll()
	})
	if i < 0 {
		return s.add(want)
	}
	slot := s.entriesOf(children(s.groups(want.event))[ours[i].group])[ours[i].slot]
	if !reflect.DeepEqual(ours[i].entry, want.entry) {
		depth := len(s.Hooks) + 4
		if s.Flat {
			depth -= 2
		}
		slot.Value = encode(s.jsonFile, want.entry, depth)
		s.note("changed the %s hook to: %s", want.event, want.entry)
		s.noteWait(want)
	}
	return slot.Value, nil
}

func (s *settings) add(want wish) (hujson.ValueTrimmed, error) {
	groups, err := s.ensure(s.pathOf(want.event), &hujson.Array{})
	if err != nil {
		return nil, err
	}
	list, depth := groups.Value.(*hujson.Array), len(s.Hooks)+2
	var added hujson.Value
	switch {
	case s.Flat:
		added.Value = encode(s.jsonFile, want.entry, depth)
	case s.host.Event(want.event).Role.Gates():
		added.Value = encode(s.jsonFile, group{Matcher: new("*"), Hooks: []entry{want.entry}}, depth)
	default:
		added.Value = encode(s.jsonFile, group{Hooks: []entry{want.entry}}, depth)
	}
	if len(list.Elements) == 0 || len(list.AfterExtra) > 0 { // a list on one line keeps its bracket where it is
		added.BeforeExtra, list.AfterExtra = s.makeRoom(list.AfterExtra, depth)
	}
	list.Elements = append(list.Elements, added)
	s.note("added a %s hook: %s", want.event, want.entry)
	s.noteWait(want)
	return s.entriesOf(&added)[0].Value, nil
}

func (s *settings) noteWait(want wish) {
	if s.host.Event(want.event).Role != hosts.SessionEnd && !want.entry.Wakes {
		s.note("%s waits %s for it", s.host.Name, short(s.Wait(hosts.Entry(want.entry))))
	}
}

// drop removes hooks, and whatever that leaves empty.
func (s *settings) drop(hooks []placed) {
	for _, hook := range slices.Backward(hooks) {
		groups := s.groups(hook.event)
		group := children(groups)[hook.group]
		if entries := s.entriesOf(group); len(entries) > 1 {
			remove(find(group, "hooks"), entries[hook.slot])
		} else {
			remove(groups, group)
			s.prune(s.pathOf(hook.event))
		}
		s.note("removed the %s hook: %s", hook.event, hook.entry)
	}
}

// require gives a setting its value, if there is one to give. Without overrule, a value of the user's stands.
func (s *settings) require(setting *hosts.Value, overrule bool) error {
	if setting == nil || s.is(setting.JSON, setting.Path...) || !overrule && find(&s.root, setting.Path...) != nil {
		return nil
	}
	literal := hujson.Literal(setting.JSON)
	if find(&s.root, setting.Path...) == nil {
		if _, err := s.ensure(setting.Path, literal); err != nil {
			return err
		}
	}
	find(&s.root, setting.Path...).Value = literal
	s.note("set %s to %s, %s", setting.Name(), setting.JSON, setting.Purpose)
	return nil
}

// dropIfAlone removes a required setting when it has nothing left to switch on.
func (s *settings) dropIfAlone(setting *hosts.Value) {
	if setting != nil && s.is(setting.JSON, setting.Path...) && len(children(s.parentOf(setting.Path))) == 1 {
		s.unset(setting.Path)
	}
}
