package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"time"
)

// Stamp says how new a daemon's settings are. Replicas compare theirs, because settings that
// lack a key or an approver may be from before it was added as well as from after it was removed.
type Stamp struct {
	// Revision is the setting of that name. It counts before the time, which misleads when an old file is copied anew.
	Revision int       `json:"revision,omitempty"`
	Modified time.Time `json:"modified"`
	// People is a hash of the agent keys' names and the approvers: all that decides what settings void.
	People string `json:"people"`
}

// LoadStamped is Load for a daemon: it also notes the file's time, for Stamp.
func LoadStamped(path string) (*Config, error) {
	// The time is read first, so that a change in between cannot lend its time to the text before it.
	info, statErr := os.Stat(path)
	c, err := Load(path)
	if err := cmp.Or(err, statErr); err != nil {
		return nil, err
	}
	// A time in the future would outrank every change until then.
	if info.ModTime().Before(time.Now()) {
		c.modified = info.ModTime()
	}
	return c, nil
}

// Stamp returns how new the settings are. Unless LoadStamped read them, they count as made at this moment.
func (c *Config) Stamp() Stamp {
	var agents []string
	for _, key := range c.agentsUnder(nil) {
		agents = append(agents, fmt.Sprint(key.Name, slices.Sorted(slices.Values(c.deciders(key.Name)))))
	}
	slices.Sort(agents)
	people := sha256.Sum256(fmt.Appendf(nil, "%q %q", agents, c.AllApprovers()))
	return Stamp{Revision: c.Revision, Modified: cmp.Or(c.modified, time.Now()).UTC(), People: fmt.Sprintf("%x", people[:16])}
}

// Before reports whether other is of newer settings.
func (s Stamp) Before(other Stamp) bool {
	return cmp.Or(cmp.Compare(s.Revision, other.Revision), s.Modified.Compare(other.Modified)) < 0
}

// Stale reports whether the settings must void nothing: they are older than the newest, and name other people.
func (s Stamp) Stale(newest Stamp) bool { return s.People != newest.People && s.Before(newest) }
