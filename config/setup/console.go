package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// console puts questions to the person at a terminal, until ctx ends. Without one, every question gets its default.
type console struct {
	ctx      context.Context
	in       *bufio.Reader
	out      io.Writer
	terminal *os.File
}

func newConsole(ctx context.Context, in io.Reader, out io.Writer) *console {
	c := &console{ctx: ctx, in: bufio.NewReader(in), out: out}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		c.terminal = file
	}
	return c
}

// question is one thing to find out. accept takes the answer, or says what is wrong with it.
type question struct {
	prompt, flag, fallback string
	optional               bool
	accept                 func(answer string) error
}

// settle takes what the flag gave, or else asks until the answer is accepted.
func (c *console) settle(given string, q question) error {
	if given != "" || c.terminal == nil {
		given = cmp.Or(given, q.fallback)
		if given == "" && !q.optional {
			return fmt.Errorf("%s is needed, since there is no terminal to ask on", q.flag)
		}
		if err := q.accept(given); err != nil {
			return fmt.Errorf("%s: %w", q.flag, err)
		}
		return nil
	}
	if q.fallback != "" {
		q.prompt += " [" + q.fallback + "]"
	}
	for {
		fmt.Fprint(c.out, q.prompt+": ")
		line, err := c.await(func() (string, error) { return c.in.ReadString('\n') })
		if err != nil {
			return err
		}
		if answer := cmp.Or(strings.TrimSpace(line), q.fallback); answer != "" || q.optional {
			err = q.accept(answer)
			if err == nil {
				return nil
			}
			fmt.Fprintf(c.out, "  %v\n", err)
		}
	}
}

// hidden asks without echo, until something is typed.
func (c *console) hidden(prompt string) (answer string, err error) {
	fd := int(c.terminal.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }() // an interrupt leaves the read, and its silence, in force
	for answer == "" && err == nil {
		fmt.Fprint(c.out, prompt+": ")
		answer, err = c.await(func() (string, error) { text, err := term.ReadPassword(fd); return string(text), err })
		if err == nil {
			fmt.Fprintln(c.out)
		}
	}
	return answer, err
}

// ErrInterrupted means that the person gave up.
var ErrInterrupted = errors.New("interrupted; nothing was set up")

func (c *console) await(read func() (string, error)) (string, error) {
	type result struct {
		text string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		text, err := read()
		done <- result{text, err}
	}()
	select {
	case r := <-done:
		if !errors.Is(r.err, io.EOF) {
			return r.text, r.err
		}
	case <-c.ctx.Done():
	}
	fmt.Fprintln(c.out)
	return "", ErrInterrupted
}
