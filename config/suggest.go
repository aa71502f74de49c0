package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggestSetting guesses what an unknown key in table was meant to be: a
// misspelling, or a setting of another table under root. It may return nothing.
func suggestSetting(name string, table, root reflect.Type) string {
	name = strings.ToLower(name)
	if _, ok := settings(root)[name]; ok && table != root {
		return "; it belongs at the top of the file, above the first [table]"
	}
	if homes := homesOf(name, "", root); len(homes) == 1 && settings(table)[name].Name == "" {
		return fmt.Sprintf("; did you mean %s?", homes[0])
	}
	best, least := "", min(3, len(name)/3+1)+1
	for _, known := range slices.Sorted(maps.Keys(settings(table))) {
		distance := levenshtein.ComputeDistance(name[:min(len(name), maxName)], known)
		if len(name) > 3 && (strings.Contains(known, name) || strings.Contains(name, known)) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = known, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// homesOf lists the places below table where a setting of this name exists.
func homesOf(name string, at place, table reflect.Type) (homes []place) {
	for known, field := range settings(table) {
		if known == name {
			homes = append(homes, at.key(name))
		}
		if inner := tableType(field.Type); inner != nil {
			homes = append(homes, homesOf(name, at.key(known), inner)...)
		}
	}
	return homes
}
