package world

import (
	"reflect"
	"strings"
	"testing"

	"sheetsync/internal/sheetsim"
)

// WantTab expects the tab Data to hold some rows.
func (w *World) WantTab(want ...[]any) {
	w.T.Helper()
	var got Rows
	w.Edit(func(tab *sheetsim.Tab) { got = tab.Values() })
	if expected := new(sheetsim.Book).AddTab("", want...).Values(); !reflect.DeepEqual(got, expected) {
		w.T.Errorf("the tab is\n%#v, want\n%#v", got, expected)
	}
}

// WantText expects a text to hold each phrase.
func WantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}

// Want expects two values to be equal.
func Want[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}
