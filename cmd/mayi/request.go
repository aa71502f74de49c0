package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

// requestFlags describe a request, for ask, run and explain.
type requestFlags struct {
	daemon  daemonFlags
	session sessionFlags
	fields  wire.Request

	kind, detail, contentFile string
	timeout                   seconds
	json                      bool
}

func (f *requestFlags) register(cmd *cobra.Command) {
	f.daemon.register(cmd)
	f.session.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.fields.Tool, "tool", f.fields.Tool, "the `name` of the tool that \"always\" would cover")
	flags.StringVar(&f.kind, "kind", "", "elicitation, command, file_change, permissions, or user_input for a question (default: what the other flags suggest)")
	flags.StringVar(&f.detail, "detail", "", "more `text` for the person")
	flags.StringVar(&f.fields.Command, "command", "", "the shell `command` that would run")
	flags.StringVar(&f.contentFile, "content-file", "", "a `file` with the text or diff that would be written; - is standard input")
	flags.StringArrayVar(&f.fields.Paths, "path", nil, "a `path` that would be touched; may be repeated")
	flags.StringVar(&f.fields.Cwd, "cwd", "", "the `folder` of the command or paths (default: the current one)")
	flags.StringVar(&f.fields.ProjectID, "project", "", "a `label` that leads the mail's subject, for filters and rules too")
	flags.StringVar(&f.fields.TaskID, "task", "", "a `label` for filters")
	flags.Var(&f.timeout, "timeout", "how long to wait, such as 90s or 12h (default: the daemon's limits.default_timeout)")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	kinds := []string{"elicitation", "command", "file_change", "permissions", "user_input"}
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
}

// request fails only with a fault of the flags.
func (f *requestFlags) request(summary string) (r wire.Request, err error) {
	r = f.fields
	r.Summary, r.Detail, r.Kind = summary, wire.Text(f.detail), wire.Kind(f.kind)
	r.SessionID, r.Tier, r.TimeoutSeconds = f.session.session(), f.session.tier(), int(f.timeout)
	if f.contentFile != "" {
		if r.Content, err = readContent(f.contentFile); err != nil {
			return r, err
		}
	}
	switch {
	case r.Kind != "":
	case r.Command != "":
		r.Kind = wire.KindCommand
	case f.contentFile != "":
		r.Kind = wire.KindFileChange
	}
	if r.Cwd == "" && (r.Command != "" || len(r.Paths) > 0) {
		if r.Cwd, err = os.Getwd(); err != nil {
			return r, err
		}
	}
	// JSON would replace the odd bytes, and the person would judge something else than what runs.
	if slices.ContainsFunc(append([]string{r.Command, r.Content}, r.Paths...), func(text string) bool { return !utf8.ValidString(text) }) {
		return r, errors.New("the command, content and paths must be UTF-8 text, or they cannot be shown as they are")
	}
	return r, nil
}

func readContent(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	content, err := io.ReadAll(io.LimitReader(file, wire.MaxBody+1))
	if err == nil && len(content) > wire.MaxBody {
		err = fmt.Errorf("%s is too large: content may have %d characters", path, wire.MaxContent)
	}
	return string(content), err
}
