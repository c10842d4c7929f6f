package probe_test

import (
	"errors"
	"testing"

	"sheetsync/sink/probe"
)

func TestACheckEndsAtItsFirstErrorOrSurprise(t *testing.T) {
	refused := errors.New("refused")
	var failed, surprised probe.Scratch
	failed.Do(func() error { return refused })
	failed.Expect(false, "a surprise after an error")
	surprised.Expect(true, "none")
	surprised.Expect(false, "row %d", 2)
	surprised.Do(func() error { return refused })
	if !errors.Is(failed.Err, refused) || failed.Surprise != "" ||
		surprised.Err != nil || surprised.Surprise != "row 2" {
		t.Errorf("one check has %+v, and the other %+v", failed, surprised)
	}
}

func TestEachCheckSaysWhatItsFailureMeans(t *testing.T) {
	isNamed := map[string]bool{"": true}
	for _, check := range probe.Checks {
		if isNamed[check.Name] || check.Assumes == "" || check.IfNot == "" {
			t.Errorf("the check %q lacks a name of its own, or its words", check.Name)
		}
		isNamed[check.Name] = true
	}
}
