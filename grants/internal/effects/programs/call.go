// Package programs says what one simple command does, from a table of the
// programs that coding agents use. The table is the TOML files in table/, and
// docs/effects.md explains how to add to it.
//
// Whatever the table does not list has the effect run: a program, a subcommand,
// an option, or an unknown word where an option could stand. The package reads
// no shell syntax and looks at no file. Its caller decides where files lie, and
// describes nested commands in turn.
package programs

import (
	"slices"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
)

// Word is an argument, with marks for what is not known of it.
type Word = shell.Word

// Call is what one simple command does.
type Call struct {
	// Effects are the command's own. Files, Commands and Scripts add theirs, so
	// this is empty for cp or timeout. Edit and build
	// hold only where the working folder is inside the project.
	Effects config.EffectSet
	// Dirs are changes of folder, in order, as by git -C. They come before Files,
	// Commands and Scripts, and end with the command.
	Dirs  []Word
	Files []File
	// Commands are run by this one. Each may begin with NAME=value words.
	Commands [][]Word
	// Scripts are handed to a shell. ScriptOnInput means that standard input is.
	Scripts       []Word
	ScriptOnInput bool
	// ReadsSQL is set for a database's client, which takes statements from standard input too.
	ReadsSQL bool
	// Loopback is set if all that it fetches is from this machine.
	Loopback bool
	// MayRestore is a name that was taken for a branch. If a file has it instead, that file's changes are lost.
	MayRestore Word
	// Search is set if it looks through folders, and says which of their files it takes.
	Search *Search
	// Empties is set if it truncates its files before it has read its input, as tee does.
	Empties bool
	// Variables are given values that are not known.
	Variables []string
	// Prints is what is known of the command's output.
	Prints Output
	Found  []Word

	// Name is the whole subcommand or task, such as "gh pr view" or "npm run lint",
	// for which a grant may stand. It is empty when only the same words are the
	// same command, as after an unknown option.
	Name string
	// Form is the command's words without the command that it wraps, and without the options that the table calls text.
	Form []Word
	// SwitchesBranch reports that another of Git's branches may be checked out afterwards.
	SwitchesBranch bool

	// Known reports that the program is in the table.
	Known bool
	// Path is the program and the subcommands that the table knows, under their main names.
	Path []string
	// Exact reports that no unknown option or word came before a subcommand, so
	// that Path and the first operand are surely what they seem.
	Exact bool
	// Options holds each option under its main name, and an unlisted one as typed.
	Options  []Option
	Operands []Word
}

// Option is an option that a command was given.
type Option struct {
	Name  string
	Value Word
}

// File is a word that names a file or folder, and what is done with it.
type File struct {
	Path Word
	Use  Use
	// Keeps means that what the file holds is neither lost, as in a Write by touch, nor read, as in a List by ls.
	Keeps bool
}

// Use is what a command does with a file.
type Use int

const (
	// List looks at names, sizes or dates, and not at contents, as ls and find do. It is also the
	// use of a word that merely may be a file's name.
	List Use = iota
	// Read reads one file.
	Read
	// ReadTree reads a file, or everything beneath a folder.
	ReadTree
	// Load runs, builds or obeys what is there, as a test runner does.
	// Only the project's own files may be loaded by a build.
	Load
	// Write creates or changes one file, or makes one folder.
	Write
	// WriteTree writes files of unknown names beneath a folder, as tar -x does.
	WriteTree
	// Move takes a file or folder away, and keeps its contents under another name.
	Move
	// Remove removes one file, or an empty folder.
	Remove
	// RemoveTree removes a file, or everything beneath a folder.
	RemoveTree
)

// Output is what is known of the words that a command prints.
type Output string

const (
	// Anything may be printed.
	Anything Output = ""
	// Names are hashes, numbers or branch names. None begins with a hyphen.
	Names Output = "names"
	// Paths are those of the files in Found.
	Paths Output = "paths"
)

// Deep is a name in a path that stands for any number of folders.
const Deep = shell.AnyRun + shell.AnyRun

var (
	read         = config.SetOf(config.EffectRead)
	fetch        = config.SetOf(config.EffectFetch)
	edit         = config.SetOf(config.EffectEdit)
	build        = config.SetOf(config.EffectBuild)
	install      = config.SetOf(config.EffectInstall)
	publish      = config.SetOf(config.EffectPublish)
	irreversible = config.SetOf(config.EffectIrreversible)
	secret       = config.SetOf(config.EffectSecret)
	control      = config.SetOf(config.EffectControl)
	run          = config.SetOf(config.EffectRun)
)

// has reports whether any of the options was given. Each is asked for by its main name.
func (c *Call) has(names ...string) bool {
	return slices.ContainsFunc(c.Options, func(o Option) bool { return slices.Contains(names, o.Name) })
}

// values returns the values of those options, in the order given.
func (c *Call) values(names ...string) (values []Word) {
	for _, option := range c.Options {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

func (c *Call) use(use Use, paths ...Word) {
	for _, path := range paths {
		c.Files = append(c.Files, File{Path: path, Use: use})
	}
}

// touch is a use that leaves the contents of the files in place.
func (c *Call) touch(use Use, paths ...Word) {
	for _, path := range paths {
		c.Files = append(c.Files, File{Path: path, Use: use, Keeps: true})
	}
}

// unknown marks a command that does something the table cannot vouch for. Only the same words are then the same command.
func (c *Call) unknown() { c.Effects, c.Exact = c.Effects|run, false }

// SomeName is a word that a command with the output Names has printed.
const SomeName Word = "0" + shell.AnyRun

// In a Form, CurrentBranch stands for the branch that is checked out, and UpstreamBranch for wherever that is pushed by default.
const (
	CurrentBranch  Word = "\uE001"
	UpstreamBranch Word = "\uE002"
)
