package letter

import "strings"

// IsFollowUp reports whether a Message-ID is one that Write gave to a mail with
// that token, other than the request itself.
func IsFollowUp(messageID, token string) bool {
	_, name, found := strings.Cut(strings.ToLower(messageID), token+".")
	return found && !strings.HasPrefix(name, "request@")
}
