package fold

import "testing"

func TestForms(t *testing.T) {
	for _, c := range []struct{ text, trimmed, header, loose string }{
		{" First Name", "First Name", "firstname", "firstname"},
		{"first_name", "first_name", "first_name", "firstname"},
		{"\u00a0FIRST\nname\t", "FIRST\nname", "firstname", "firstname"},
		{"Cafe\u0301", "Cafe\u0301", "café", "café"},
	} {
		if Trim(c.text) != c.trimmed || Header(c.text) != c.header || Loose(c.text) != c.loose {
			t.Errorf("%q has the forms %q, %q and %q", c.text, Trim(c.text), Header(c.text), Loose(c.text))
		}
	}
}

func TestWhatLooksAlikeIsVisiblyTheSame(t *testing.T) {
	if got := Visible("Cafe\u0301\u00a0Ltd\u200e"); got != "Café Ltd" {
		t.Errorf("it looks like %q", got)
	}
	if Part("North  East") != Part("north east") || Part("North") == Part("Norths") {
		t.Error("parts differ otherwise than the names of their tabs would")
	}
}
