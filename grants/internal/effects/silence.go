package effects

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mayi/mayi/store"
)

// A command whose output is taken for a name or a path may also print nothing. The words around it then mean something
// else: "cp a ~/.bashrc $(ls missing)" overwrites that file, and "cd $(ls missing)" goes home. So the script is read
// once more for each choice of outputs that are empty, and each part has the effects of all the readings.

// maxGuesses is the most such outputs in one script. The readings double with each.
const maxGuesses = 6

// isSilent is called where a command's output is used, and reports whether this reading takes it to be empty.
func (r *reader) isSilent(user partKey, output stream) bool {
	if output.mayBeEmpty && !slices.Contains(r.guesses, user) && len(r.guesses) <= maxGuesses {
		r.guesses = append(r.guesses, user)
	}
	return output.mayBeEmpty && slices.Contains(r.silent, user)
}

// addSilentReadings follows the first reading of the action's command.
func (r *reader) addSilentReadings(a store.Action) {
	if len(r.guesses) > maxGuesses {
		r.Parts = append(r.Parts, Part{Text: a.Command, End: len(a.Command), Effects: run})
		return
	}
	for choice := 1; choice < 1<<len(r.guesses) && r.Unread == ""; choice++ {
		other := newReader(a, r.script)
		other.work = r.work
		for i, user := range r.guesses {
			if choice>>i&1 == 1 {
				other.silent = append(other.silent, user)
			}
		}
		other.nested(a.Command, nil, other.visited)
		r.absorb(other)
	}
}

// absorb adds what another reading of the same script has found. What a grant would cover stays as the first reading has it.
func (r *reader) absorb(other *reader) {
	r.work, r.Unread, r.LostDir = other.work, cmp.Or(r.Unread, other.Unread), r.LostDir || other.LostDir
	r.discardsData, r.fetchesFar = r.discardsData || other.discardsData, r.fetchesFar || other.fetchesFar
	r.Dirs, r.Places.Named = union(r.Dirs, other.Dirs), union(r.Places.Named, other.Places.Named)
	for _, sweep := range other.Places.Sweeps {
		sweep.machine = r.machine
		if !slices.ContainsFunc(r.Places.Sweeps, func(known Sweep) bool { return reflect.DeepEqual(known, sweep) }) {
			r.Places.Sweeps = append(r.Places.Sweeps, sweep)
		}
	}
	for key, found := range other.indexes {
		part := other.Parts[found]
		i, known := r.indexes[key]
		if !known {
			r.indexes[key], r.Parts = len(r.Parts), append(r.Parts, part)
			continue
		}
		first := &r.Parts[i]
		first.Effects, first.Files, first.Elsewhere = settled(first.Effects|part.Effects), union(first.Files, part.Files), first.Elsewhere || part.Elsewhere
	}
}

func union[T comparable](list, more []T) []T {
	known := make(map[T]bool, len(list))
	for _, item := range list {
		known[item] = true
	}
	return append(list, slices.DeleteFunc(more, func(item T) bool { return known[item] })...)
}
