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
