package answer

import (
	"slices"
	"strconv"
	"strings"
)

var (
	// position has the number as its first group, or as its second if it is bare.
	position  = pattern(`^(?:(?:option ?#?|number |选项|选?择?第|#) ?(\d{1,3})[个项]?|(?:选择? ?|\()?(\d{1,9})\)?)`)
	separator = pattern(`^(?:[\s,;.。、&+和与]|and\b)+`)
	// quantity is the number that a label opens with, as in "4", "1.5 GB" and "$20".
	quantity = pattern(`^[^\pL\d#]{0,2}(\d+(?:[.,:]\d+)*)`)
)

// Choose returns the indexes of the options that a normalised line chooses, or nil if it says anything else.
func (w Writer) Choose(line string, options []string) (chosen []int) {
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = strings.TrimRight(strings.ReplaceAll(Normalise(option), "\n", " "), ".。")
	}
	rest := line
	for next := line; len(chosen) <= len(options); {
		index, length := leadingChoice(next, labels)
		if length == 0 {
			break
		}
		chosen, rest = append(chosen, index), next[length:]
		gap := separator().FindString(rest)
		if gap == "" || gap == "." { // "1.5" is one number, and not a list of two
			break
		}
		next = rest[len(gap):]
	}
	if !w.EndsPlainly(rest) {
		return nil
	}
	return chosen
}

// leadingChoice returns the option that text begins with, and the length of what names it, or 0.
// A number may be followed by its own label, as when a line of the list is copied.
func leadingChoice(text string, labels []string) (index, length int) {
	if n := leadingWord(text, labels); n > 0 {
		index = slices.Index(labels, text[:n])
		if slices.Contains(labels[index+1:], text[:n]) {
			return 0, 0 // two labels differ only in case or width
		}
		return index, n
	}
	match := position().FindStringSubmatch(text)
	if match == nil || !BeginsWithWord(text, match[0]) {
		return 0, 0
	}
	number, _ := strconv.Atoi(match[1] + match[2])
	index = number - 1
	if match[2] != "" {
		index = meantByBare(match[2], index, labels)
	}
	if index < 0 || index >= len(labels) {
		return 0, 0
	}
	rest := strings.TrimLeft(text[len(match[0]):], " .。:-—")
	if n := leadingWord(rest, labels[index:index+1]); n > 0 {
		return index, len(text) - len(rest) + n
	}
	return index, len(match[0])
}

// meantByBare returns the option that a bare number means, or -1. Where labels are numbers it is never a position:
// "3" of 2, 4 and 8 is an answer of its own. Nor is it one that a label elsewhere has as a word, as "Python 2" does.
func meantByBare(number string, position int, labels []string) int {
	var opening []int
	isPosition := true
	for i, label := range labels {
		match := quantity().FindStringSubmatch(label)
		if match != nil && match[1] == number && strings.HasPrefix(label, number) {
			opening = append(opening, i)
		}
		isPosition = isPosition && match == nil && (i == position || !slices.Contains(strings.Fields(label), number))
	}
	switch {
	case isPosition:
		return position
	case len(opening) == 1:
		return opening[0]
	}
	return -1
}
