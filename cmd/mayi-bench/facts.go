//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// largePush times a hook from its start until the daemon has its request, with every fact.
func largePush(r *run) []row {
	const commits, filesEach, gmailClips = 1_000, 10, 102
	dir := r.TempDir()
	setUp := exec.Command("sh", "-ec", "git init -q --bare origin.git; git init -q -b main shop; cd shop; git remote add origin ../origin.git; git fast-import --quiet; git reset -q --hard")
	setUp.Dir, setUp.Stdin = dir, strings.NewReader(history(commits, filesEach))
	if output, err := setUp.CombinedOutput(); err != nil {
		r.Fatalf("making the repository: %v\n%s", err, output)
	}

	mail := rig.StartLoopback(r)
	d := rig.Start(r, rig.Setup{Mail: mail})
	admin := d.Client(rig.AdminKey)
	cmd := d.As(rig.AgentKey, "hook", "claude")
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":"git push origin main"}}`, dir+"/shop"))
	started, hook := time.Now(), rig.Launch(r, cmd)
	text := rig.Await(r, mail, rig.Alice, "request", "git push").Text
	for _, fact := range []string{"1000 commits", "10000 files changed", "credential, in config.py"} {
		if !strings.Contains(text, fact) {
			r.Fatalf("the mail lacks %q:\n%s", fact, text)
		}
	}
	page, err := admin.List(context.Background(), wire.Query{})
	rig.Must(r, err)
	rig.Answer(r, mail, rig.Alice, "git push", "no")
	hook.Wait()
	_, html, _ := strings.Cut(string(mail.Messages(rig.Alice)[0]), "Content-Type: text/html")
	return []row{
		{measure: "Facts of a push of 1,000 commits and 10,000 files", value: page.Approvals[0].CreatedAt.Sub(started).Seconds(), unit: "s", atMost: 2},
		{measure: "  the memory of the hook, or of its git", value: float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024, unit: "MiB", atMost: 100},
		{measure: "  its mail's HTML, as sent", value: float64(len(html)) / 1000, unit: "KB", atMost: gmailClips},
	}
}

// history is input for git fast-import. Each file has twenty lines, and the oldest commit has a password.
func history(commits, filesEach int) string {
	var stream strings.Builder
	data := func(text string) { fmt.Fprintf(&stream, "data %d\n%s\n", len(text), text) }
	for commit := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\n", 1_700_000_000+commit)
		data(fmt.Sprint("Add the handlers of part ", commit))
		for file := range filesEach {
			name, text := fmt.Sprintf("src/part%d/handler%d_%d.py", commit%100, commit, file), numbered(fmt.Sprintf("total_%d_%d = total + price(item, %%d)\n", commit, file), 20)
			if commit+file == 0 {
				name, text = "config.py", `DB_PASSWORD = "xK9vQ2mZr7Lp4w"`+"\n"
			}
			fmt.Fprintf(&stream, "M 100644 inline %s\n", name)
			data(text)
		}
	}
	return stream.String()
}
