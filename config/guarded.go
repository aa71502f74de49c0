package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// Guarded is a file or folder through which another user could approve or ask.
type Guarded struct {
	Path, Holds string
	// Secret is set if reading it is enough. Otherwise they would have to change it.
	Secret bool
	at     place
}

// GuardedFiles lists those of a daemon whose settings are at path. They need not exist.
func (c *Config) GuardedFiles(path string) []Guarded {
	settings := Guarded{Path: path, Holds: "the settings"}
	if c.Mail.Password != "" && c.Mail.PasswordFile+c.Mail.PasswordEnv == "" || strings.Contains(c.Store.URL.Reveal(), "@") {
		settings.Holds, settings.Secret = "the settings and a password", true
	}
	files := []Guarded{
		settings,
		{c.Mail.PasswordFile, "the mail password", true, "mail.password_file"},
		{filepath.Join(filepath.Dir(path), AdminKeyFile), "the admin key", true, ""},
		{c.TLSKey, "the TLS key", true, "tls_key"},
		{c.DataDir, "the daemon's data", false, "data_dir"},
	}
	if oauth := c.Mail.OAuth; oauth != nil {
		files = append(files, Guarded{oauth.ClientSecretFile, "the OAuth client secret", true, "mail.oauth.client_secret_file"})
	}
	return slices.DeleteFunc(files, func(file Guarded) bool { return file.Path == "" })
}

// OwnFiles lists, as absolute paths, what an agent must not read of a daemon with those settings and of this user's client.
// They need not exist, and the settings need not be in order.
func OwnFiles(settings string) []string {
	settings, _ = filepath.Abs(settings)
	written, _, _ := read(settings) // as much as can be read
	client, _ := ClientPath()
	client, _ = filepath.Abs(client)
	usual, _ := locate("", "") // the folder itself
	paths := []string{client, usual}
	for _, guarded := range written.GuardedFiles(settings) {
		paths = append(paths, (&file{dir: filepath.Dir(settings)}).resolve(guarded.Path))
	}
	return paths
}
