package programs

import "github.com/mayi/mayi/config"

// Describe says what the simple command does. words[0] is the program.
func Describe(words []Word) Call {
	return Call{Effects: []config.Effect{"run"}}
}

// HarmlessVariable reports that setting the variable to the value cannot change what a command does.
func HarmlessVariable(name string, value Word) bool { return false }

// SecretVariable reports that the variable's name suggests a credential.
func SecretVariable(name string) bool { return false }
