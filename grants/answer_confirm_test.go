package grants_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

// fromAlice makes a reply of text, in which a line "-- " begins the signature.
func fromAlice(text string) grants.Reply {
	typed, signature, _ := strings.Cut(text, "\n-- \n")
	return grants.Reply{Typed: typed, Signature: signature, Text: typed, Name: "Alice Wu", Address: "alice@example.com"}
}

// underConfirm is what the daemon makes of a first reply.
func underConfirm(reply grants.Reply, footers ...string) string {
	reply.Footers = footers
	switch reading := grants.ReadReply(reply, config.Replies{}); {
	case reading.Allows():
		return "counts"
	case reading.Held != nil:
		return "held"
	}
	return "denies"
}

func TestConfirmHoldsAYesThatSaysMore(t *testing.T) {
	for want, texts := range map[string][]string{
		"counts": {
			"yes", "allow", "Always", "同意", "一直同意", "Approved.", "ＹＥＳ！", "yes please, go ahead", "同意，谢谢", "Yes 👍", "allow once", "yes, approved", "同意吧",
			"Yes, thanks!\n\nAlice", "yes\n\nBest regards,\nAlice Wu", "yes\n\nThanks,\nAli", "yes\n\n- A", "yes\n-- \nSent from my iPhone", "同意\n-- \n发自我的iPhone",
			"yes\n-- \nSent from my Android device with K-9 Mail. Please excuse my brevity.", "同意\n\n从 Windows 版邮件发送",
			"yes\n\nAlice Wu\nPlatform Lead | Example Ltd\nTel: +44 20 7946 0000",
			"yes\n\nAlice Wu\nHead of Ops, Acme Robotics Ltd\n12 Harbour Street, Leeds LS1 4AB\nhttps://acme.example/",
			"yes\n-- \nA. N. Other\nEngineer, Acme Robotics Inc.\nother@acme.example", "同意\n-- \n吴丽\n云平台部 高级工程师\n北京市海淀区中关村大街1号\n手机：13800138000",
		},
		"held": {
			"Yes\n\nI hit send by accident", "同意得走流程", "Yes, delete the logs and spare the database", "yes, and tag the release", "yes...",
			"Yes\n\nStaging", "Yes\nStaging Cluster", "yes\n\nAlice\n\nI hit send by accident", "yes\n-- \nI hit send by accident", "yes\n-- \nAlice\nHIT SEND TOO FAST",
			"yes\n-- \nAlice\nSent By Accident", "yes\n-- \nAlice\nDon't panic", "同意\n-- \n得走流程",
			"同意\n\n谢谢，\n得问经理", "同意\n-- \n得问经理", "同意\n\nAlice\n去找安全团队", "Yes\n\nThanks,\nMisclick", "Yes\n\nAlice\nEU Region", "Yes\n\nAlice Wu\nPocket Dial",
			"always once", "allow once confirmed", "approve once I confirm", "allow once\napproved", "yes, please confirm", "同意，没问题吧", "同意哈哈", "yes, A", "yes a.m.",
			"yes, but not today", "Yes, this is production", "yes\n-- \nStaging Only\nAlice Wu\nPlatform Lead", "yes\n\nAlice\nAsk Acme Inc", "yes\n\nAlice\nfrontend",
		},
		"denies": {"no", "sure", "", "Yesterday I said no"},
	} {
		for _, text := range texts {
			if got := underConfirm(fromAlice(text)); got != want {
				t.Errorf("%q: %s, want %s", text, got, want)
			}
		}
	}
}

// The words come from every reply in the tables, and from random letters.
func TestNoWordOutsideTheClosedListsApproves(t *testing.T) {
	const closed = " a w alice wu example com yes always allow allowed approve approved once please pls plz thanks thank you thx ty many lot very so much cheers go ahead for it do proceed " +
		"carry on continue run ship ok okay sure of course absolutely agreed confirm confirmed i agree that is fine looks sounds good to me lgtm no problem worries " +
		"best kind warm regards wishes all the sincerely br "
	random := rand.New(rand.NewPCG(11, 1))
	var foreign []string
	for _, row := range slices.Concat(readTable(t, "answers.tsv"), readTable(t, "readings.tsv")) {
		for _, word := range strings.FieldsFunc(strings.ToLower(row[0]), func(r rune) bool { return r < 'a' || r > 'z' }) {
			if !strings.Contains(closed, " "+word+" ") {
				foreign = append(foreign, word)
			}
		}
	}
	for range 1000 {
		foreign = append(foreign, "得"+string(rune(0x4e00+random.IntN(0x5000))))
		foreign = append(foreign, "z"+string(rune('a'+random.IntN(26)))+string(rune('a'+random.IntN(26))))
	}
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	held := 0
	for range 2000 {
		plain := []string{pick("yes", "Always", "同意", "approved")}
		for range random.IntN(3) {
			plain = append(plain, pick(", ", ". ", "\n", "\n\n")+pick("please", "thanks", "go ahead", "谢谢", "OK", "👍"))
		}
		if reply := fromAlice(strings.Join(plain, "") + pick("", "\n\nAlice", "\n-- \nAlice Wu\nAcme Robotics Ltd")); underConfirm(reply) != "counts" {
			t.Fatalf("%+v does not count at once", reply)
		}
		more := pick(" ", ", ", "\n", "\n\n") + pick(foreign...) + " "
		text := strings.Join(slices.Insert(plain, 1+random.IntN(len(plain)), more), "") + pick("", "\n\nAlice")
		if word := pick(foreign...); random.IntN(4) == 0 && word[0] <= 'z' {
			text = "yes\n\n" + pick("Thanks,", "Alice") + "\nZq" + word // as a title is written
		} else if random.IntN(4) == 0 {
			text = "yes" + pick("\n\nAlice\n", "\n-- \n", "\n-- \nAlice Wu\n\n") + pick(foreign...) + " " + pick(foreign...) + " zzz"
		}
		switch underConfirm(fromAlice(text)) {
		case "counts":
			t.Errorf("%q counts at once", text)
		case "held":
			held++
		}
	}
	if held < 500 {
		t.Errorf("only %d replies were held, so the closed lists were hardly tried", held)
	}
}

func TestAConfirmationMayRepeatOnlyWhatWasQuoted(t *testing.T) {
	held := grants.ReadReply(fromAlice("yes, the small one\n\nOur office is closed in August."), config.Replies{}).Held
	for text, want := range map[string]string{
		"yes": "allow", "Always, thanks": "always", "yes\n\nOur office is\nclosed in August.": "allow", "no": "refusal", "stop": "stop",
		"yes\n\nDelete the logs and spare the database": "held", "yes\n-- \nSkip the production database.": "held", "yes, the small one": "held",
		"yes\n\nOur office is closed in August. So wait.": "held",
	} {
		if got := grants.ReadConfirmation(fromAlice(text), config.Replies{}, held); label(got) != want || got.Footers != nil {
			t.Errorf("%q: got %s and the footers %q, want %s", text, label(got), got.Footers, want)
		}
	}
}

func TestOnlyItsButtonMakesAFooter(t *testing.T) {
	const notice, remark = "\n\nOur offices are powered by the wind, and we plant a tree for every order.", "\n\nTag the release too."
	learn := func(held, confirmation string) []string {
		return grants.ReadConfirmation(fromAlice(confirmation), config.Replies{}, grants.ReadReply(fromAlice(held), config.Replies{}).Held).Footers
	}
	for name, footers := range map[string][]string{
		"under a name":       learn("yes"+remark+"\n\nAlice"+notice, "allow footer"),
		"sent again":         learn("yes"+remark+notice, "同意 签名"+strings.Replace(notice, "and we ", "and\nwe ", 1)),
		"as a marked footer": learn("yes"+remark+"\n-- \n"+notice, "allow footer"),
	} {
		for text, want := range map[string]string{"yes" + notice: "counts", "yes" + remark + notice: "held", "yes" + notice + " Spare the database.": "held"} {
			if got := underConfirm(fromAlice(text), footers...); got != want {
				t.Errorf("%s, %q: %s, want %s", name, text, got, want)
			}
		}
		for text, want := range map[string]string{"Go on." + remark + notice: "Go on." + remark, "Go on." + notice[1:]: "Go on.", notice[2:]: ""} {
			if got := (grants.Reply{Text: text, Footers: footers}).FreeText(); got != want {
				t.Errorf("%s: the free text of %q is %q", name, text, got)
			}
		}
	}
	for name, got := range map[string][]string{
		"a refusal":            learn("yes"+notice, "no footer"+notice),
		"a remark made twice":  learn("yes"+notice, "yes"+notice),
		"a footer that varies": learn("yes"+notice, "allow footer"+notice+" Really."),
		"the answer's line":    learn("yes, on staging", "allow footer"),
	} {
		if len(got) > 0 {
			t.Errorf("%s was remembered as a footer", name)
		}
	}
	if got := underConfirm(fromAlice("allow footer" + notice)); got != "held" {
		t.Errorf("the button's words outside a confirmation: %s", got)
	}
}

func TestASignatureCarriesNoCondition(t *testing.T) {
	const card = "Alice Wu\nPlatform Lead | Example Ltd\n+44 20 7946 0000\n"
	for _, words := range []string{
		"Skip the production database.", "After the freeze.", "But wait.", "Staging Only", "Staging Cluster", "Not Before Friday", "Ask Security", "EU Region",
		"Tomorrow", "Only Acme Ltd", "Use PR 12345", "Dry Run", "先别执行", "明天", "得问经理", "高风险", "仅限某某有限公司",
	} {
		for _, frame := range []string{
			"\n\n%s", "\n\nThanks,\n%s", "\n-- \n%s", "\n-- \nAlice Wu\n%s", "\n-- \n%s\n" + card, "\n-- \n" + card + "%s", "\n\n" + card + "%s", "\n\n%s\nPlatform Lead", "\n\nAlice Wu | %s",
		} {
			text := "yes" + strings.Replace(frame, "%s", words, 1)
			if held := grants.ReadReply(fromAlice(text), config.Replies{}).Held; held == nil || !strings.Contains(held.Text, words) {
				t.Errorf("%q is held as %+v", text, held)
			}
		}
	}
}
