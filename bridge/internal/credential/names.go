package credential

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// A name that ends in one of secretEndings, as PGPASSWORD does, or in one of secretWords, holds a credential.
	secretEndings = strings.Fields("password passwd passphrase passcode secret token apikey accesskey secretkey privatekey authkey sshpass dbpass storepass keypass requirepass masterauth")
	secretWords   = strings.Fields("pass pwd pw psk authorization cookie bearer")
	// A name that ends in one of doubtfulWords often holds something else.
	doubtfulWords = strings.Fields("key auth credential credentials creds pat sig signature salt pepper jwt")
	// A key that follows one of keyKinds is secret.
	keyKinds = strings.Fields("api access secret private client signing encryption master license account app auth admin service subscription")
	// After a secret word, one of sameThing changes nothing, and one of aboutIt names something about the credential.
	sameThing = strings.Fields("base data value b64 base64 hex plain raw string")
	aboutIt   = strings.Fields("file path dir command cmd helper program url uri endpoint name id type length size count limit ttl expiry env var field header stdin ref hash policy")
	// A value that is one of literals is code.
	literals = strings.Fields("0 1 yes no on off true false null nil none undefined string str int bool boolean number any bytes required optional await new")
	// An option that begins with one of switches takes no value.
	switches = strings.Fields("no skip ask prompt use with without show")
	// schemes stand before the credential in an Authorization header.
	schemes = strings.Fields("bearer basic token digest bot apikey key negotiate")
	// declarers may stand before a name at the start of a line.
	declarers = strings.Fields("const let var val export final static private public readonly string def env arg set setenv local")
)

// trustIn is how sure a name makes it that its value is a credential.
func trustIn(name string) trust {
	lower := strings.ToLower(name)
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) }) || name == "PWD" {
		return never
	}
	words := wordsOf(name)
	for len(words) > 1 && (slices.Contains(sameThing, words[len(words)-1]) || strings.Trim(words[len(words)-1], "0123456789") == "") {
		words = words[:len(words)-1]
	}
	for i, word := range slices.Backward(words) {
		word = strings.TrimRight(word, "0123456789")
		secret := slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }) ||
			word == "key" && i > 0 && slices.Contains(keyKinds, words[i-1])
		last := i == len(words)-1
		switch {
		case secret && last:
			return always
		case secret && slices.Contains(aboutIt, words[len(words)-1]), last && word == "keys":
			return ifRandom
		case secret, last && slices.Contains(doubtfulWords, word):
			return ifUnusual
		}
	}
	return never
}

// clues spare nearly every name the splitting.
var clues = strings.Fields("pass pw psk secret token key auth cookie bearer jwt cred pat sig salt pepper")

// wordsOf splits a name such as DB_PASS or clientSecret, and puts it in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}

// cutChineseName returns what follows "密码：" or its like at the start of text.
func cutChineseName(text string) (after string, found bool) {
	if text[0] < 0xe0 {
		return "", false
	}
	for _, name := range []string{"密码", "密钥", "口令", "令牌"} {
		if rest, named := strings.CutPrefix(text, name); named {
			after = strings.TrimLeft(rest, "：:=是为")
			return after, after != rest
		}
	}
	return "", false
}
