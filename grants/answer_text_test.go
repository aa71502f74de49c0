package grants_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

func TestReadChoice(t *testing.T) {
	regions := []string{"eu-west-1", "US East", "US East, with a replica", "No", "上海"}
	sizes := []string{"2", "4", "1.5"}
	for _, c := range []struct {
		options  []string
		multiple bool
		want     string
		typed    []string
	}{
		{regions, false, "US East", []string{
			"2", "2.", "２", "２。", "#2", "(2)", "2)", "②", "Option 2", "选2", "第2个", "us east", "US East.", "ＵＳ　Ｅａｓｔ", "2. US East", "2, thanks", "2\n\nThanks,\nAlice",
			"2\n\nAlice Wu\nWizard of Ops", "2\n-- \nAnything at all",
		}},
		{regions, false, "US East, with a replica", []string{"3", "us east, with a replica"}},
		{regions, false, "No", []string{"no", "4"}},
		{regions, false, "上海", []string{"上海", "上海吧，谢谢"}},
		{regions, false, "", []string{
			"", "0", "6", "22", "2nd", "2?", "1, 2", "1.2", "2 GB", "eu-west-12", "eu-west-1b", "not 2", "2, but small", "2. eu-west-1", "no problem at all", "上海以外",
			"2\nAlice\nP.S. use small instances", "2\n3\n5", "US East\n\nUse small instances.",
		}},
		{regions, true, "eu-west-1, US East", []string{"1, 2", "2 1", "1，2", "1、2。", "1 and 2", "1\n2", "eu-west-1, us east", "1, US East, thanks", "1,2,2"}},
		{regions, true, "", []string{"1, 9", "1 or 2", "1-2", "1.2", "1, 2, not 3"}},
		{sizes, false, "2", []string{"2", "#1"}},
		{sizes, false, "", []string{"1", "3", "3.", "(3)", "选3", "3, thanks"}},
		{[]string{"2 GB", "4 GB", "8 GB"}, false, "2 GB", []string{"2", "#1", "2 gb", "第1个"}},
		{[]string{"2 GB", "4 GB", "8 GB"}, false, "", []string{"3", "1"}},
		{[]string{"$5", "$20"}, false, "", []string{"2"}},
		{[]string{"Python 2", "Python 3"}, false, "", []string{"2"}},
		{sizes, true, "", []string{"2, 3"}},
		{sizes, false, "4", []string{"4", "#2", "option 2"}},
		{sizes, false, "1.5", []string{"1.5", "#3"}},
		{[]string{"a", "A"}, false, "", []string{"A"}},
		{[]string{"#2", "#1"}, false, "#1", []string{"#1", "option 2"}},
		{[]string{"", "b"}, false, "b", []string{"2"}},
	} {
		for _, typed := range c.typed {
			if got, chose := grants.ReadChoice(fromAlice(typed), c.options, c.multiple); got != cmp.Or(c.want, fromAlice(typed).Text) || chose != (c.want != "") {
				t.Errorf("%q of %q: got %q, want %q", typed, c.options, got, c.want)
			}
		}
	}
}

func TestAChoiceWithMoreWordsKeepsThemAndNamesItsLabel(t *testing.T) {
	if got, _ := grants.ReadChoice(fromAlice("2\n\nUse small instances."), []string{"EU", "US"}, false); got != "2 (US)\n\nUse small instances." {
		t.Errorf("got %q", got)
	}
}

func TestAnAppsLineStaysWhereItIsAnnounced(t *testing.T) {
	for text, want := range map[string]string{"Go on.\nSent from my iPhone": "Go on.", "改成：\n发自我的iPhone": "改成：\n发自我的iPhone"} {
		if got := grants.Typing(text).FreeText(); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestABannerHidesNoChoiceAndNoOrder(t *testing.T) {
	under := func(typed string) grants.Reply {
		return grants.Reply{Typed: typed, Text: "[EXTERNAL]\n\n" + typed, Banner: "[EXTERNAL]"}
	}
	if got, _ := grants.ReadChoice(under("2"), []string{"EU", "US"}, false); got != "US" || !grants.IsOnlyStop(under("stop")) {
		t.Errorf("the choice is %q, or the stop was missed", got)
	}
}

func TestEachKeyChoosesItsOwnOption(t *testing.T) {
	for _, options := range [][]string{{"a", "b"}, {"3", "2", "1"}, {"２.", "x"}, {"#2", "#1"}, {"2", "#1", "option 1"}, {"Option 2", "Option 1"}, {"1 GB", "2 GB"}, {"a", "A"}} {
		for i, key := range grants.OptionKeys(options) {
			if got, _ := grants.ReadChoice(fromAlice(key), options, false); got != options[i] {
				t.Errorf("%q of %q chooses %q", key, options, got)
			}
		}
	}
}

func TestOrdersInFreeText(t *testing.T) {
	for _, c := range []struct {
		name     string
		is       func(grants.Reply) bool
		yes, not []string
	}{
		{"stop", grants.IsOnlyStop,
			[]string{"stop", "STOP!", "Stop now, thanks", "Please stop the session.", "停止", "停止吧，谢谢", "stop\n\nThanks,\nAlice", "stop\n-- \nAlice\nDon't panic", "stop\n\n│ See https://links.gateway.test/s/Ab3 for the build"},
			[]string{"", "no", "No, try the other branch", "Stop using tabs", "Stop, and revert that", "Stop.\n\nYou are in the wrong file.", "Stop.\n\n> │ I used tabs\n\nUse spaces instead.", "stop?", "stopwatch", "停止使用制表符", "Don't stop"}},
		{"resume", func(r grants.Reply) bool { return grants.IsOnly(r, "resume", "继续") },
			[]string{"resume", "Resume, please.", "继续", "继续吧", "繼續", "resume\n\nAlice\nAcme Ladders"},
			[]string{"", "yes", "always", "resumed", "resume?", "resume tomorrow", "resume\n\nBut wait.", "do not resume", "继续停着", "> resume"}},
		{"a question back", func(r grants.Reply) bool {
			reading := grants.ReadReply(r, config.Replies{})
			return reading.AsksBack() && reading.Answer == grants.Deny
		},
			[]string{"why do you need this?", "Why do you need this", "Which database is that?", "Hm. Is there a backup?", "为什么要删", "有备份吗", "这是哪个库？"},
			[]string{"", "?", "no", "No, why would you?", "yes?", "later", "see https://example.com/?q=1", "stop", "maybe\n\nAlice\nGot milk?"}},
	} {
		for _, text := range slices.Concat(c.yes, c.not) {
			if got := c.is(fromAlice(text)); got != slices.Contains(c.yes, text) {
				t.Errorf("%q as %s: got %v", text, c.name, got)
			}
		}
	}
}
