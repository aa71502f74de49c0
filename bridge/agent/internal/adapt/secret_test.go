package adapt

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASecretFileIsNotShown(t *testing.T) {
	const old = "MOTTO=plainwords\nPORT=3000\nplainline\nLAST=plainend"
	dir := newProject(t, map[string]string{".env": old, "settings": old})
	env, link := filepath.Join(dir, ".env"), filepath.Join(dir, "notes")
	if err := os.Symlink(".env", link); err != nil {
		t.Skip(err)
	}
	grown := strings.Replace(old, "3000", "4000", 1) + "\nNEW=1\n"
	for name, change := range map[string]Change{
		"an edit": edit("Edit", dir, env, "PORT=3000", "PORT=4000"), "a write": Write(dir, env, "PORT=4000\n"), "through a link": Write(dir, link, "PORT=4000\n"),
		"a host's two texts": Compared(dir, env, new(old), grown), "a host's overwrite": Compared(dir, env, new(old), "PORT=4000\n"), "a host's diff": Patched(env, "", hunks(old, grown)),
		"a removal": Deleted(env, old),
	} {
		request := FileChanges(dir, []Change{change})
		whole, _ := json.Marshal(request)
		if strings.Contains(string(whole), "plain") || strings.Contains(request.Content, "PORT=4000") == (change.Verb == Delete) || !strings.HasPrefix(factsOf(request), "secret_file") {
			t.Errorf("%s gives %s", name, whole)
		}
	}
	if request := FileChanges(dir, []Change{edit("Edit", dir, filepath.Join(dir, "settings"), "3000", "4000")}); !strings.Contains(request.Content, " plainline\n") {
		t.Errorf("an ordinary file is shown as %q", request.Content)
	}
}
