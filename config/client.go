package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// AdminKeyFile is the name of the file, beside the daemon's settings, that holds the admin key.
const AdminKeyFile = "admin.key"

// Client is the file that tells agents' commands where the daemon is. It holds only an agent key.
type Client struct {
	URL    string `toml:"url"`
	Key    Secret `toml:"key"`
	CAFile string `toml:"ca_file"`
}

// Path returns where the daemon's settings are: flag if given, else MAYI_CONFIG, else the user's config folder.
func Path(flag string) (string, error) {
	if flag != "" {
		return flag, nil
	}
	return locate("MAYI_CONFIG", "mayi.toml")
}

// ClientPath returns where the client file is: MAYI_CLIENT_FILE, else the user's config folder.
func ClientPath() (string, error) { return locate("MAYI_CLIENT_FILE", "client.toml") }

func locate(variable, name string) (string, error) {
	if path := os.Getenv(variable); path != "" {
		return path, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w; set %s", name, err, variable)
	}
	return filepath.Join(dir, "mayi", name), nil
}

// LoadClient reads a client file.
func LoadClient(path string) (Client, error) {
	var client Client
	f, err := decodeFile(path, &client)
	if err != nil {
		return Client{}, err
	}
	if err := f.err(); err != nil {
		return Client{}, err
	}
	client.CAFile = f.resolve(client.CAFile)
	return client, nil
}
