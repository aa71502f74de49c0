package answer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var choicePatterns = sync.OnceValue(func() (p struct{ number, separator *regexp.Regexp }) {
	p.number = regexp.MustCompile(`^(?:option |number |选项?|选择)? ?[第#(]? ?(\d{1,3})(?:\)|[个项])?`)
	p.separator = regexp.MustCompile(`^(?:[\s,;.。、&+和与]|and\b)+`)
	return p
})

// Choose returns the indexes of the options that normalised text chooses, in order, or nil if it says anything else.
func (s Signed) Choose(text string, options []string, multiple bool) []int {
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = strings.TrimRight(Normalise(option), ".。")
	}
	var chosen []int
	for next := text; len(chosen) <= len(options); {
		index, length := leadingChoice(next, labels)
		if length == 0 {
			break
		}
		chosen, s.Rest = append(chosen, index), next[length:]
		separator := choicePatterns().separator.FindString(s.Rest)
		// "1.5" is one number, and not a list of two.
		if separator == "" || separator == "." {
			break
		}
		next = s.Rest[len(separator):]
	}
	slices.Sort(chosen)
	chosen = slices.Compact(chosen)
	s.Word, s.AllowWords = "", nil
	if len(chosen) == 0 || len(chosen) > 1 && !multiple || !s.AddsNothing() {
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
	match := choicePatterns().number.FindStringSubmatch(text)
	if match == nil || leadingWord(text, match[:1]) == 0 {
		return 0, 0
	}
	number, _ := strconv.Atoi(match[1])
	if number < 1 || number > len(labels) {
		return 0, 0
	}
	rest := strings.TrimLeft(text[len(match[0]):], " .。:-—")
	if n := leadingWord(rest, labels[number-1:number]); n > 0 {
		return number - 1, len(text) - len(rest) + n
	}
	return number - 1, len(match[0])
}
