package config

import (
	"slices"
	"strings"
)

// Effect is something that a part of a call does. docs/effects.md describes each.
type Effect string

// The effects, gravest first. EffectRun is whatever mayi does not know.
const (
	EffectIrreversible Effect = "irreversible"
	EffectSecret       Effect = "secret"
	EffectControl      Effect = "control"
	EffectPublish      Effect = "publish"
	EffectOutside      Effect = "outside"
	EffectInstall      Effect = "install"
	EffectRun          Effect = "run"
	EffectBuild        Effect = "build"
	EffectEdit         Effect = "edit"
	EffectFetch        Effect = "fetch"
	EffectRead         Effect = "read"
)

var gravestFirst = []Effect{
	EffectIrreversible, EffectSecret, EffectControl, EffectPublish, EffectOutside, EffectInstall, EffectRun,
	EffectBuild, EffectEdit, EffectFetch, EffectRead,
}

func (Effect) choices() []string { return names(gravestFirst...) }

// EffectSet is a set of effects, with one bit for each, so that | joins two sets and & intersects them.
// The bits are not a stored format: store Names.
type EffectSet uint16

// AllEffects holds every effect.
const AllEffects EffectSet = 1<<11 - 1

// SetOf returns the set of those effects. A name that is no effect counts as EffectRun.
func SetOf[Name ~string](effects ...Name) EffectSet {
	var set EffectSet
	for _, effect := range effects {
		i := slices.Index(gravestFirst, Effect(effect))
		if i < 0 {
			i = slices.Index(gravestFirst, EffectRun)
		}
		set |= 1 << i
	}
	return set
}

// Has reports whether the effect is in the set.
func (s EffectSet) Has(effect Effect) bool { return s&SetOf(effect) != 0 }

// List returns the effects, gravest first.
func (s EffectSet) List() []Effect {
	var effects []Effect
	for i, effect := range gravestFirst {
		if s&(1<<i) != 0 {
			effects = append(effects, effect)
		}
	}
	return effects
}

// Names returns the names of the effects, gravest first. It is never nil.
func (s EffectSet) Names() []string { return names(s.List()...) }

// String lists the names, gravest first.
func (s EffectSet) String() string { return strings.Join(s.Names(), ", ") }
