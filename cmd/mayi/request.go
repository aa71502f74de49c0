package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/bridge/wire"
)

// requestFlags describe a request, for ask, run and explain.
type requestFlags struct {
	daemon  daemonFlags
	session sessionFlags
	fields  wire.Request

	detail, contentFile, inputFile string
	timeout                        seconds
	json                           bool
}

// registerCommon adds the flags that a report has too.
func (f *requestFlags) registerCommon(cmd *cobra.Command) {
	f.daemon.register(cmd)
	f.session.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.detail, "detail", "", "more `text` for the person")
	flags.StringVar(&f.fields.Goal, "goal", "", "`text` that says what the whole work is for")
	flags.StringVar(&f.fields.ProjectID, "project", "", "a `label` that leads the mail's subject, for filters and rules too")
	flags.StringVar(&f.fields.TaskID, "task", "", "a `label` for filters")
	flags.Var(&f.timeout, "timeout", "how long to wait, such as 90s or 12h (default: the daemon's limits.default_timeout)")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
}

func (f *requestFlags) register(cmd *cobra.Command) {
	f.registerCommon(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.fields.Tool, "tool", f.fields.Tool, "the `name` of the tool that \"always\" would cover")
	kinds := daemon.Kinds()
	flags.StringVar((*string)(&f.fields.Kind), "kind", "", strings.Join(kinds, ", ")+"; user_input is a question (default: what the other flags suggest)")
	flags.StringVar(&f.fields.Command, "command", "", "the shell `command` that would run")
	flags.StringVar(&f.contentFile, "content-file", "", "a `file` with the text or diff that would be written; - is standard input")
	flags.StringArrayVar(&f.fields.Paths, "path", nil, "a `path` that would be touched; may be repeated")
	flags.StringVar(&f.fields.Cwd, "cwd", "", "the `folder` of the command or paths (default: the current one)")
	flags.StringVar(&f.fields.Root, "root", "", "the project's `folder`; without one, no file is inside the project")
	flags.StringVar(&f.fields.Why, "why", "", "`text` that says why this step is needed")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
}

// registerInput is for the commands that may take the whole request as JSON.
func (f *requestFlags) registerInput(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.inputFile, "input", "", "a `file` with the request as JSON, as the API takes it; - is standard input")
}

// merged is the JSON input, if there is one, with the flags laid over it.
func (f *requestFlags) merged(summary string) (r wire.Request, err error) {
	if f.inputFile != "" {
		r, err = readRequest(f.inputFile)
		if err != nil {
			return r, fmt.Errorf("reading the request from %s: %w", f.inputFile, err)
		}
	}
	given := f.fields
	r.Summary, r.Kind, r.Tool = cmp.Or(summary, r.Summary), cmp.Or(given.Kind, r.Kind), cmp.Or(given.Tool, r.Tool)
	r.Command, r.Cwd, r.Root = cmp.Or(given.Command, r.Command), cmp.Or(given.Cwd, r.Cwd), cmp.Or(given.Root, r.Root)
	r.ProjectID, r.TaskID = cmp.Or(given.ProjectID, r.ProjectID), cmp.Or(given.TaskID, r.TaskID)
	r.Goal, r.Why = cmp.Or(given.Goal, r.Goal), cmp.Or(given.Why, r.Why)
	r.NoReply, r.Confined, r.Leaves = given.NoReply || r.NoReply, given.Confined || given.Leaves || r.Confined, given.Leaves || r.Leaves
	r.Paths, r.Options = append(r.Paths, given.Paths...), append(r.Options, given.Options...)
	r.SessionID, r.TimeoutSeconds = cmp.Or(f.session.sessionFlag, r.SessionID, f.session.session()), cmp.Or(int(f.timeout), r.TimeoutSeconds)
	r.Tier = lowerTier(f.session.tier(), r.Tier)
	if f.detail != "" {
		r.Detail = wire.Text(f.detail)
	}
	return r, nil
}

// lowerTier keeps input from raising a tier that the environment has lowered. A name that is no tier counts as lowest, for the daemon to refuse.
func lowerTier(a, b string) string {
	order := []string{"plan", "workspace", "full", ""}
	if slices.Index(order, b) < slices.Index(order, a) {
		return b
	}
	return a
}

func readRequest(path string) (request wire.Request, err error) {
	text, err := readContent(path)
	if err != nil {
		return request, err
	}
	if !utf8.ValidString(text) {
		return request, errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	decoder.DisallowUnknownFields() // a misspelt "command" would keep the command from the person and the rules
	if err := decoder.Decode(&request); err != nil {
		return request, err
	}
	if decoder.More() {
		return request, errors.New("it has more than one JSON value")
	}
	return request, nil
}

// request fails only with a fault of the flags.
func (f *requestFlags) request(summary string) (r wire.Request, err error) {
	if f.inputFile == "-" && f.contentFile == "-" {
		return r, errors.New("--input and --content-file cannot both read standard input")
	}
	r, err = f.merged(summary)
	if err != nil {
		return r, err
	}
	if f.contentFile != "" {
		r.Content, err = readContent(f.contentFile)
		if err != nil {
			return r, err
		}
	}
	switch {
	case r.Kind != "":
	case len(r.Options) > 0:
		r.Kind = wire.KindUserInput
	case r.Command != "":
		r.Kind = wire.KindCommand
	case f.contentFile != "":
		r.Kind = wire.KindFileChange
	}
	if r.Cwd == "" && (r.Command != "" || len(r.Paths) > 0) {
		r.Cwd, err = os.Getwd()
		if err != nil {
			return r, err
		}
	}
	// JSON would replace the odd bytes, and the person would judge something else than what runs.
	if slices.ContainsFunc(append([]string{r.Command, r.Content}, r.Paths...), func(text string) bool { return !utf8.ValidString(text) }) {
		return r, errors.New("the command, content and paths must be UTF-8 text, or they cannot be shown as they are")
	}
	if r.Root != "" && !filepath.IsAbs(r.Root) && !strings.Contains(r.Root, ":") { // a path with a drive is for another machine
		r.Root, err = filepath.Abs(r.Root)
	}
	return origin.Describe(r), err
}

func readContent(path string) (string, error) {
	content, err := readInput(path, os.Stdin, wire.MaxBody)
	if err == nil && len(content) > wire.MaxBody {
		err = fmt.Errorf("%s is too large: content may have %d characters", path, wire.MaxContent)
	}
	return string(content), err
}
