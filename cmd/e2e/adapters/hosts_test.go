package adapters

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/agent/install"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// An agent that could edit its hook's settings unasked could turn the hook off.
func TestTheSettingsOfEveryHostHaveTheEffectControl(t *testing.T) {
	o := newOffice(t, "")
	key := filepath.Join(t.TempDir(), "key")
	rig.Must(t, os.WriteFile(key, []byte(rig.AgentKey), 0o600))
	for _, host := range install.Hosts() {
		cmd, written := rig.Command(t, "install", host, "--url", o.URL, "--key-file", key), 0
		result := rig.Run(t, cmd, "")
		rig.Must(t, filepath.WalkDir(cmd.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			written++
			edit := store.Action{Kind: wire.KindFileChange, Tool: "Edit", Paths: []string{"/home/dev" + strings.TrimPrefix(path, cmd.Dir)}, Home: "/home/dev", Root: "/home/dev/shop"}
			if !grants.Examine(config.Default(), grants.Call{Tier: config.TierWorkspace, Action: edit}).Effects.Has(config.EffectControl) {
				t.Errorf("%s: to edit %s is not control; name it in grants/internal/effects/names.go", host, edit.Paths[0])
			}
			return nil
		}))
		if written == 0 {
			t.Errorf("install %s wrote nothing: %s", host, result.Stderr)
		}
	}
}
