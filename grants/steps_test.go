package grants

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func TestStepsSayWhatRunsWhere(t *testing.T) {
	for command, want := range map[string][]string{
		"cd web; git -C .. push":                 {"8 /p [git push] []"},
		"timeout 9 rm -r a > log":                {"18 /p [] [/p/log]", "0 /p [timeout] []", "0 /p [rm] [/p/a]"},
		"bash -lc 'cd web && npm test'":          {"0 /p [bash] []", "20 /p/web [npm test] []"},
		"if x; then cd web; fi; git push":        {"3 /p [] []", "23  [git push] []"},
		"for d in a b; do git -C $d push; done ": {"17 /p/a [git push] []", "17 /p/b [git push] []"},
	} {
		var got []string
		for _, step := range ReadScript(wire.Request{Command: command, Cwd: "/p", Root: "/p"}, nil).Steps {
			got = append(got, fmt.Sprint(step.At, " ", step.Dir, " ", step.Path, " ", step.Changes))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q", command, got)
		}
	}
}

func TestAddedEffectsOnlyAdd(t *testing.T) {
	settings := &config.Config{Rules: []config.Rule{{Action: config.ActionAllow, Effects: []config.Effect{config.EffectRead, config.EffectBuild}}}}
	for _, c := range []struct {
		command string
		adds    wire.AddedEffects
		asked   []bool
	}{
		{"npm run lint && npm test", wire.AddedEffects{At: 16, Effects: []string{"publish"}}, []bool{false, true}},
		{"npm run lint && npm test", wire.AddedEffects{At: 99, Effects: []string{"publish"}}, []bool{true, true}},
		{"git push", wire.AddedEffects{Effects: []string{"read"}}, []bool{true}},
	} {
		action := store.Action{Command: c.command, Cwd: "/srv/shop", Root: "/srv/shop", Adds: []wire.AddedEffects{c.adds}}
		var asked []bool
		for _, part := range Examine(settings, Call{Tier: config.TierWorkspace, Action: action}).Parts {
			asked = append(asked, part.NeedsPerson)
		}
		if !slices.Equal(asked, c.asked) {
			t.Errorf("%s with %v: asked about %v", c.command, c.adds, asked)
		}
	}
}
