package postgres

import (
	"strings"
	"testing"
)

func TestAPasswordIsNeverTakenForAnotherPartOfTheURL(t *testing.T) {
	for _, password := range []string{"a@hunter2", "1/hunter2", "/hunter2", "hunter2/a", "hunter2%zz", "a@b/hunter2", "hunter2 a", "a#hunter2", "a?hunter2", "a:hunter2", "a,hunter2"} {
		config, err := parseURL("postgres://mayi:" + password + "@127.0.0.1/mayi")
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q is in: %v", password, err)
		}
		if err == nil && config.ConnConfig.Password != password {
			t.Errorf("%q was read as %q", password, config.ConnConfig.Password)
		}
	}
}

func TestAServerOnAnotherHostIsAuthenticatedUnlessTheURLSaysOtherwise(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	for url, want := range map[string]bool{
		"postgres://mayi@db.example.com/mayi":                     true,
		"postgres://mayi@db.example.com/mayi?pool_max_conns=2":    true,
		"postgres://mayi@127.0.0.1:5432,db.example.com:5432/mayi": true,
		"postgres://mayi@db.example.com/mayi?sslmode=prefer":      false,
		"postgres://mayi@localhost/mayi":                          false,
		"postgres://mayi@[::1]:5432/mayi":                         false,
		"postgres:///mayi?host=/run/postgresql":                   false,
	} {
		config, err := parseURL(url)
		if err != nil {
			t.Fatal(url, err)
		}
		if tls := config.ConnConfig.TLSConfig; (tls != nil && !tls.InsecureSkipVerify) != want {
			t.Errorf("%s: the server is authenticated: %v", url, !want)
		}
	}
}
