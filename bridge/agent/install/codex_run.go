package install

import "github.com/mayi/mayi/bridge/agent/internal/hosts"

// CodexHook is the settings that give one thread of Codex's app-server a before-tool hook. No file is changed.
type CodexHook struct {
	On     bool                  `json:"features.hooks"`
	Groups []group               `json:"hooks.PreToolUse"`
	State  map[string]codexTrust `json:"hooks.state"`
}

// CodexHookForRun trusts that one hook, and leaves the trust of all others as it is.
func CodexHookForRun(hook hosts.Entry) CodexHook {
	p := placed{event: "PreToolUse", entry: entry(hook)}
	key := (&codexConfig{source: "/<session-flags>/config.toml"}).key(p)
	return CodexHook{On: true, Groups: []group{{Hooks: []entry{p.entry}}}, State: map[string]codexTrust{key: {trustHash(p), new(true)}}}
}
