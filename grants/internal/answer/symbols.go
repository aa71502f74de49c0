package answer

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	// crossingOut denies wherever it stands. The last three are combining strokes through a letter.
	crossingOut = "❌❎✖✗✘✕☒🗙🚫⛔🛑👎🙅✋🤚🖕⏸⏹🔴🟥🙄🤡🤥\u0335\u0336\u0338"
	// doubting denies in the first paragraph.
	doubting = "×❓❔¿‽؟🤔🤨🧐😒😏🙃😜😝😛🤪😂🤣🤷🤦⏳⌛⏰⚠💀😱😬😡😠🐶"
	// cheering is all the pictures that the first line may hold.
	cheering = "👍👌✅✔✓☑🆗🟢🟩💚❤♥💙💜🧡💛🤍💖💯🙏👏🙌🤝💪🫡🫶✌🤞🤙🤘👊🤗🚀🚢🎉🎊🥳✨⭐🌟🔥⚡🍀🌹🌸💐☕🍺🍻🥂☀🌞🎯🏁" +
		"🙂😊☺😀😃😄😁😉😎😇😍🥰😘😌🤩👋💻🤖📦©®°"
)

// oddCharacter objects to marks and pictures that may change the answer, and to a first line that the tables cannot read.
func oddCharacter(answer string) Cause {
	if strings.Contains(answer, ":(") || strings.Contains(answer, ":-(") || strings.Contains(answer+" ", " :/ ") {
		return Cause{Sign, ":(", "holds a frown"}
	}
	firstLine := true
	for _, r := range answer {
		firstLine = firstLine && r != '\n'
		switch {
		case r == '?':
			return Cause{Question, "?", "holds a question mark"}
		case r == unicode.ReplacementChar:
			return Cause{Sign, string(r), "holds text that did not decode"}
		case strings.ContainsRune(crossingOut+doubting, r), firstLine && unicode.In(r, unicode.So, unicode.Co, unicode.Cn) && !strings.ContainsRune(cheering, r):
			return Cause{Sign, string(r), fmt.Sprintf("holds the sign %q", r)}
		case firstLine && unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Han):
			return Cause{OtherLanguage, "", "goes on in a language that mayi cannot read"}
		}
	}
	return Cause{}
}
