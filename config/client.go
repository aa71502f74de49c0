package config

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// Complete fills what c lacks from the client file, and then from the defaults.
func (c Client) Complete() (Client, error) {
	var file Client
	if path, err := ClientPath(); err == nil && (c.URL == "" || c.Key == "") {
		file, err = LoadClient(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
	}
	c = Client{cmp.Or(c.URL, file.URL, "http://"+Default().Listen), cmp.Or(c.Key, file.Key), cmp.Or(c.CAFile, file.CAFile)}
	if c.Key == "" {
		return c, errors.New("no key for the daemon: run 'mayi init', set MAYI_KEY or pass --key-file")
	}
	return c, nil
}

// AsAdmin fills what c lacks from the daemon's settings and the admin key beside them, if this user has those.
func (c Client) AsAdmin(settings string) (_ Client, err error) {
	ours := func(err error) bool { return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) }
	if c.Key == "" {
		c.Key, err = ReadKey(filepath.Join(filepath.Dir(settings), AdminKeyFile))
		if err != nil && ours(err) {
			return c, err
		}
	}
	if c.URL == "" {
		url, caFile, err := LoadAddress(settings)
		if err != nil && ours(err) {
			return c, fmt.Errorf("finding the daemon's address (--url would do instead): %w", err)
		}
		c.URL, c.CAFile = url, cmp.Or(c.CAFile, caFile)
	}
	return c, nil
}

// RootCAs returns the authorities in CAFile, or nil for the system's.
func (c Client) RootCAs() (*x509.CertPool, error) {
	if c.CAFile == "" {
		return nil, nil
	}
	pool := x509.NewCertPool()
	return pool, AddCAs(pool, c.CAFile)
}

// AddCAs adds the authorities in a PEM file to pool.
func AddCAs(pool *x509.CertPool, path string) error {
	pem, err := os.ReadFile(path)
	if err == nil && !pool.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	return err
}

// ReadKey reads a file that holds one of the daemon's keys.
func ReadKey(path string) (Secret, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the key: %w", err)
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if key == "" {
		return "", fmt.Errorf("the key file %s is empty", path)
	}
	return Secret(key), nil
}
