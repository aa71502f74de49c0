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
	return grants.Reply{Typed: typed, Signature: signature, Name: "Alice Wu", Address: "alice@example.com"}
}

// underConfirm is what the daemon makes of a first reply when confirm is set.
func underConfirm(reply grants.Reply, footers ...string) string {
	answer := grants.ReadReply(reply, config.Replies{}).Answer
	switch {
	case grants.IsPlainYes(reply, config.Replies{}, footers):
		return "counts"
	case answer == grants.Allow || answer == grants.Always:
		return "held"
	}
	return "denies"
}

func TestConfirmHoldsAYesThatSaysMore(t *testing.T) {
	for want, texts := range map[string][]string{
		"counts": {
			"yes", "allow", "Always", "同意", "一直同意", "Approved.", "ＹＥＳ！", "yes please, go ahead", "同意，谢谢", "Yes 👍", "allow once", "yes, approved",
			"Yes, thanks!\n\nAlice", "yes\n\nBest regards,\nAlice Wu", "yes\n\nThanks,\nAli", "yes\n\n- A", "yes\n-- \nSent from my iPhone", "同意\n-- \n发自我的iPhone",
			"yes\n\nAlice Wu\nPlatform Lead | Example Ltd\nTel: +44 20 7946 0000",
			"yes\n\nAlice Wu\nWizard of Ops, Acme Robotics\n12 Harbour Street, Leeds LS1 4AB\nhttps://acme.example/",
			"yes\n-- \nA. N. Other\nAcme Robotics Inc.\nother@acme.example", "同意\n-- \n吴丽\n云平台部 高级工程师\n北京市海淀区中关村大街1号\n手机：13800138000",
		},
		"held": {
			"Yes\n\nI hit send by accident", "同意得走流程", "Yes, delete the logs and spare the database", "yes, and tag the release", "yes...",
			"Yes\n\nStaging", "Yes\nStaging Cluster", "yes\n\nAlice\n\nI hit send by accident", "yes\n-- \nI hit send by accident", "yes\n-- \nAlice\nHIT SEND TOO FAST",
			"yes\n-- \nAlice\nSent By Accident", "yes\n-- \nAlice\nDon't panic", "同意\n-- \n得走流程",
			"同意\n\n谢谢，\n得问经理", "同意\n-- \n得问经理", "同意\n\nAlice\n去找安全团队", "Yes\n\nThanks,\nMisclick", "Yes\n\nAlice\nEU Region", "Yes\n\nAlice Wu\nPocket Dial",
		},
		"denies": {"no", "yes, but not today", "sure", "", "yes\n-- \nSkip the production database."},
	} {
		for _, text := range texts {
			if got := underConfirm(fromAlice(text)); got != want {
				t.Errorf("%q: %s, want %s", text, got, want)
			}
		}
	}
}

// The words come from every reply in the tables, and from random letters, so most are unknown to the guard.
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
		if reply := fromAlice(strings.Join(plain, "") + pick("", "\n\nAlice", "\n-- \nAlice Wu\nAcme Robotics")); underConfirm(reply) != "counts" {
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
		t.Errorf("only %d replies passed the guard, so the closed lists were hardly tried", held)
	}
}

func TestAConfirmationCountsByItsFirstLine(t *testing.T) {
	for text, want := range map[string]string{
		"yes": "allow", "Always, thanks": "always", "同意\n\n顺便打个标签": "allow", "yes\n\nOur office is closed in August.": "allow",
		"yes, delete the logs": "unclear", "yes\n\nBut wait.": "unclear", "yes\n-- \nSkip the production database.": "unclear", "no": "refusal", "stop": "stop",
	} {
		if got := grants.ReadConfirmation(fromAlice(text), config.Replies{}); label(got) != want {
			t.Errorf("%q: got %s (%s), want %s", text, label(got), got.Why, want)
		}
	}
}

func TestAFooterIsHeldOnlyOnce(t *testing.T) {
	const footer = "\n\nAlice\n\nOur offices are powered by the wind, and we plant a tree for every order that we ship."
	learn := func(held, confirmation string) []string {
		return grants.ConfirmedFooters(grants.FooterCandidates(fromAlice(held), config.Replies{}), fromAlice(confirmation), config.Replies{})
	}
	footers := learn("yes\n\nTag the release too."+footer, "yes"+strings.Replace(footer, "and we ", "and\nwe ", 1))
	for text, want := range map[string]string{"yes" + footer: "counts", "yes\n\nTag the release too." + footer: "held", "yes" + footer + " Spare the database.": "held"} {
		if got := underConfirm(fromAlice(text), footers...); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
	for name, got := range map[string][]string{
		"a refusal":            learn("yes"+footer, "no"+footer),
		"a remark made twice":  learn("yes\n\nSpare the database", "yes\n\nSpare the database"),
		"a footer that varies": learn("yes"+footer, "yes"+footer+" Really."),
	} {
		if len(got) > 0 {
			t.Errorf("%s was remembered as a footer", name)
		}
	}
}

func TestTheGuardReadsTheSignature(t *testing.T) {
	for _, words := range []string{
		"Skip the production database.", "Leave the backups alone.", "Make sure there is a backup.", "Use staging instead.", "After the freeze.", "But wait.",
		"Don't run it.", "I changed my mind.", "Staging only.", "先别执行", "明天再执行",
	} {
		for _, above := range []string{"yes\n\n", "yes\n-- \n", "yes\n-- \nAlice Wu\n", "yes\n-- \nAlice Wu\nAcme Robotics\n\n"} {
			if got := grants.ReadReply(fromAlice(above+words), config.Replies{}); got.Code != "answer.taken_back" {
				t.Errorf("%q: got %s (%s)", above+words, label(got), got.Why)
			}
		}
	}
	for _, signature := range []string{
		"Alice\nDon't panic\n\nIf this is not for you, delete it.", "Alice Wu\nFirst Solar Inc", "Alice Wu\nNever stop learning", "Sent from my phone, please excuse typos",
		"My working hours may not be yours. Please don't feel you need to reply outside your own.", "If you are not the intended recipient, do not read this.",
	} {
		if got := grants.ReadReply(fromAlice("yes\n-- \n"+signature), config.Replies{}); got.Answer != grants.Allow {
			t.Errorf("%q: got %s (%s)", signature, label(got), got.Why)
		}
	}
}
