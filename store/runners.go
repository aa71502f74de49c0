package store

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// Runner is a process that starts agents, as it last described itself.
type Runner struct {
	Key      string         `json:"key"`
	ID       string         `json:"id"`
	Machine  string         `json:"machine,omitempty"`
	Projects []wire.Project `json:"projects,omitempty"`
	// Working are its sessions that are not at rest, Failed those that ended badly, and Runs is a digest of all that it said of its sessions.
	Working []string  `json:"working,omitempty"`
	Failed  []string  `json:"failed,omitempty"`
	Runs    string    `json:"runs,omitempty"`
	SeenAt  time.Time `json:"seen_at"`
	// Away is set once it has been silent for too long.
	Away bool `json:"away,omitempty"`
}

// The runners table holds the records, and an index by SeenAt of those that are not away.
const (
	runnerRecords  = "r"
	runnersPresent = "t"
)

func runnerKey(key, id string) string { return runnerRecords + term(key) + term(id) }

func runnerRows(r Runner) []row {
	if r.ID == "" || r.Away {
		return nil
	}
	return []row{{kv.Runners, runnersPresent + moment(r.SeenAt) + runnerKey(r.Key, r.ID)}}
}

// Runner returns a runner of a key.
func (t *Tx) Runner(key, id string) (Runner, bool) {
	if id == "" {
		return Runner{}, false
	}
	return load[Runner](t, kv.Runners, runnerKey(key, id))
}

// Runners returns the runners of a key, or of all keys if it is empty.
func (t *Tx) Runners(key string) (runners []Runner) {
	prefix := runnerRecords
	if key != "" {
		prefix += term(key)
	}
	for _, pair := range t.scan(kv.Runners, kv.Prefix(prefix, everything)) {
		runners = append(runners, decode[Runner](t, pair.Value))
	}
	return runners
}

// QuietestRunner returns, of the runners that are not away, the one that was seen longest ago.
func (t *Tx) QuietestRunner() (Runner, bool) {
	for _, record := range ids(t.scan(kv.Runners, kv.Prefix(runnersPresent, 1))) {
		return follow[Runner](t, kv.Runners, record), true
	}
	return Runner{}, false
}

// SaveRunner stores a new or changed runner. old is the record as it was read, or the zero value.
func (t *Tx) SaveRunner(old, r Runner) {
	t.requireText(r.Key, r.ID)
	t.put(kv.Runners, runnerKey(r.Key, r.ID), encode(t, r))
	t.reindex(runnerKey(r.Key, r.ID), runnerRows(old), runnerRows(r))
}

// DeleteRunner forgets a runner and its projects.
func (t *Tx) DeleteRunner(r Runner) {
	t.reindex("", runnerRows(r), nil)
	t.delete(kv.Runners, runnerKey(r.Key, r.ID))
}
