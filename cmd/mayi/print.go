package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mayi/mayi/bridge/terminal"
)

// printer gives cmd the flag --json. It returns a function that prints a result as JSON or as text, unless it came with an error.
func printer[T any](cmd *cobra.Command, text func(io.Writer, T)) func(T, error) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(result T, err error) error {
		if err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd.OutOrStdout(), result)
		}
		out := bufio.NewWriter(cmd.OutOrStdout()) // it keeps the error of a write for Flush
		text(out, result)
		return out.Flush()
	}
}

// resultCommand makes cmd print what run returns.
func resultCommand[T any](cmd *cobra.Command, run func(*cobra.Command, []string) (T, error), text func(io.Writer, T)) *cobra.Command {
	show := printer(cmd, text)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return show(run(cmd, args)) }
	return cmd
}

// say prints a line of a command's result.
func say(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}

// printable makes text from an agent or a mail safe for a terminal. It escapes what mail does, but with no marks
// around the escapes, and so a mail's own marks may stay. Line breaks and tabs stay too.
func printable(text string) string { return unmarked.Replace(terminal.Escape(text)) }

var unmarked = strings.NewReplacer(`⟦\u27e6⟧`, "⟦", `⟦\u27e7⟧`, "⟧", `⟦\u21b3⟧`, "↳", "⟦", "", "⟧", "")

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// forReader is text that is a command's result: printable for a terminal, and unchanged for a program.
func forReader(w io.Writer, text string) string {
	if file, ok := w.(*os.File); ok && !isTerminal(file) {
		return text
	}
	return printable(text)
}

// oneLine is printable, without credentials, for text that must not start a line or a column of its own.
func oneLine(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(printable(terminal.Redact(text)))
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// indented is the same with a margin, so that no later line can pass for one of ours.
func indented(text, margin string) string {
	return strings.ReplaceAll(printable(terminal.Redact(strings.TrimRight(text, "\n"))), "\n", "\n"+margin)
}

// clip shortens text to about limit characters, with a mark.
func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
