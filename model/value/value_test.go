package value

import (
	"testing"
	"time"
)

func TestISOTextKeepsItsKind(t *testing.T) {
	for text, kind := range map[string]Kind{
		"2025-03-04": Date, "2025-03-04T10:30:00": DateTime, "2025-03-04T10:30:00Z": Instant, "10:30:00": Time,
	} {
		if v, ok := ParseISO(text); !ok || v.Kind != kind || v.String() != text {
			t.Errorf("%s is the %s %s", text, v.Kind, v)
		}
	}
	for _, text := range []string{"", "2025-02-30", "04/03/2025", "soon"} {
		if v, ok := ParseISO(text); ok {
			t.Errorf("%q is taken for %s", text, v)
		}
	}
}

func TestAClockGoesPastADay(t *testing.T) {
	length := -(26*time.Hour + 5*time.Second)
	if back, ok := ParseClock(Clock(length)); Clock(length) != "-26:00:05" || !ok || back != length {
		t.Errorf("%s is read as %s", Clock(length), back)
	}
}

func TestAColumnComparesAsItsWarehouseDoes(t *testing.T) {
	money := Column{Kind: Decimal, Equality: Equality{HasScale: true, Scale: 2}}
	if money.Spell(OfDecimal("1.499")) != money.Spell(OfDecimal("1.5")) {
		t.Error("digits that the column does not keep make a difference")
	}
	exact, loose := Column{Kind: Text}, Column{Kind: Text, Equality: Equality{IgnoresCase: true}}
	if exact.Key(OfText("a")) == exact.Key(OfText("A")) || loose.Key(OfText("a")) != loose.Key(OfText("A")) {
		t.Error("letter case does not count as the column's collation says")
	}
}
