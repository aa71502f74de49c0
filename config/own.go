package config

import "path/filepath"

// OwnFiles lists, as absolute paths, what an agent must not read of a daemon with those settings and of this user's client.
// They need not exist, and the settings need not be in order.
func OwnFiles(settings string) (paths []string) {
	settings, _ = filepath.Abs(settings)
	written := Default()
	_, _ = decodeFile(settings, written) // as much as can be read
	client, _ := ClientPath()
	client, _ = filepath.Abs(client)
	usual, _ := locate("", "") // the folder itself
	names := []string{filepath.Base(settings), AdminKeyFile, written.DataDir, written.Mail.PasswordFile}
	if oauth := written.Mail.OAuth; oauth != nil {
		names = append(names, oauth.ClientSecretFile)
	}
	paths = []string{client, usual}
	for _, name := range names {
		paths = append(paths, (&file{dir: filepath.Dir(settings)}).resolve(name))
	}
	return paths
}
