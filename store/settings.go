package store

import (
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

const newestSettingsKey = "settings"

// SettingsStamp is a config.Stamp: how new a daemon's settings are.
type SettingsStamp struct {
	Revision int       `json:"revision,omitempty"`
	Modified time.Time `json:"modified"`
	People   string    `json:"people"`
}

// NewestSettings returns the stamp of the newest settings that any replica has had.
func (t *Tx) NewestSettings() SettingsStamp {
	stamp, _ := load[SettingsStamp](t, kv.Values, newestSettingsKey)
	return stamp
}

// SaveNewestSettings replaces what NewestSettings returns.
func (t *Tx) SaveNewestSettings(stamp SettingsStamp) {
	t.put(kv.Values, newestSettingsKey, encode(t, stamp))
}
