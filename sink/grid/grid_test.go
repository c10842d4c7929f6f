package grid

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sheetsync/integration/seeded"
)

func TestRowsUnpackAsTheyWerePacked(t *testing.T) {
	cell := rapid.Custom(func(r *rapid.T) Cell {
		c := rapid.OneOf(rapid.Map(rapid.String(), TextCell), rapid.Map(rapid.Float64(), NumberCell),
			rapid.Map(rapid.Bool(), BoolCell)).Draw(r, "value")
		c.Formula, c.Noted = rapid.StringN(0, 200, -1).Draw(r, "formula"), rapid.Bool().Draw(r, "noted")
		c.Format = rapid.SampledFrom([]Format{{}, DateFormat, TimeFormat, {"NUMBER", "0.0"}, {Type: "DATE"}}).
			Draw(r, "format")
		return c
	})
	seeded.Check(t, 200, func(r *rapid.T) {
		cells := rapid.SliceOf(cell).Draw(r, "cells")
		row := NewRow(cells...)
		if got := row.Cells(nil, len(cells)); !slices.Equal(got, cells) ||
			len(cells) > 0 && row.At(len(cells)-1) != cells[len(cells)-1] {
			r.Fatalf("got %v", got)
		}
	})
}

func TestRevertTakesBackAnyBatch(t *testing.T) {
	seeded.Check(t, 200, func(r *rapid.T) {
		tab := &Snapshot{}
		for n := range 10 {
			tab.Rows = append(tab.Rows, NewRow(NumberCell(float64(n))))
		}
		before, op := tab.Clone(), rapid.SampledFrom([]Op{Update, Insert, Delete}).Draw(r, "op")
		rows := slices.Sorted(
			slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 9), 1, 5, rapid.ID).Draw(r, "rows")))
		if op == Delete {
			slices.Reverse(rows)
		}
		var batch Plan
		want := slices.Clone(tab.Rows)
		for _, row := range rows {
			change := Change{Op: op, Row: row, Old: want[row], New: NewRow(TextCell("new"))}
			batch.Changes = append(batch.Changes, change)
			if op != Insert {
				want = slices.Delete(want, row, row+1)
			}
			if op != Delete {
				want = slices.Insert(want, row, change.New)
			}
		}
		tab.Apply(batch)
		if !slices.Equal(tab.Rows, want) {
			r.Fatalf("applied: %v, want %v", tab.Rows, want)
		}
		tab.Revert(batch)
		if !slices.Equal(tab.Rows, before.Rows) || tab.Size != before.Size {
			r.Fatalf("reverted: %v", tab.Rows)
		}
	})
}

func TestDrag(t *testing.T) {
	for formula, want := range map[string]string{
		"=A2*$B2+C$2+$D$2":               "=A5*$B5+C$2+$D$2",
		"=SUM(A$2:A2, 2:3, B:B, C2:C)":   "=SUM(A$2:A5, 5:6, B:B, C5:C)",
		`=IF(A2="B2", LOG10(2), 1E5*10)`: `=IF(A5="B2", LOG10(2), 1E5*10)`,
		"='Q1 A2'!A2+Q1!B2+'Bo''s'!C2":   "='Q1 A2'!A5+Q1!B5+'Bo''s'!C5",
		"=rate_2024*Größe1*a2":           "=rate_2024*Größe1*a5",
	} {
		if got := Drag(formula, 3); got != want {
			t.Errorf("%s becomes %s, want %s", formula, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]Address{"A1": {}, "Z9": {8, 25}, "AA10": {9, 26}, "ZZZ1": {0, MaxColumns - 1}} {
		var got Address
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want || got.String() != text {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func TestValuesCompareAtThePrecisionOfSheets(t *testing.T) {
	moment := func(ms int) Cell {
		return Cell{
			Kind:   Number,
			Format: DateTimeFormat,
			Number: Serial(time.Date(9999, 12, 31, 23, 59, 59, ms*1e6, time.UTC)),
		}
	}
	tenth := 0.1
	for name, holds := range map[string]bool{
		"the 17th digit does not count": NumberCell(tenth + 0.2).SameValue(NumberCell(0.3)),
		"the 15th does":                 !NumberCell(1.00000000000001).SameValue(NumberCell(1)),
		"a time survives 15 digits":     moment(998).SameValue(NumberCell(Round(moment(998).Number))),
		"a millisecond counts":          !moment(998).SameValue(moment(999)),
		"1 is neither TRUE nor " +
			"its text": !NumberCell(1).SameValue(BoolCell(true)) && !NumberCell(1).SameValue(TextCell("1")),
	} {
		if !holds {
			t.Errorf("it is not so that %s", name)
		}
	}
}

func TestFormulasWhereTheDecimalMarkIsAComma(t *testing.T) {
	for formula, want := range map[string]string{
		`=IF(A1>0.5,"a,b",'c,d'!A1)`: `=IF(A1>0,5;"a,b";'c,d'!A1)`,
		`=ROUND(A1,2)`:               `=ROUND(A1;2)`,
		`=DATE(2025,1,2)`:            `=DATE(2025;1;2)`,
		`=SUM(2:2,3:3)`:              `=SUM(2:2;3:3)`,
		`=STDEV.P(A:A)*.5`:           `=STDEV.P(A:A)*,5`,
		`={1,"a";2,"b"}`:             `={1\"a";2\"b"}`,
		`=MAX(A1;1,5)`:               `=MAX(A1;1,5)`,
		`={1,5\2}`:                   `={1,5\2}`,
		`=A1*1,5`:                    `=A1*1,5`,
		`=MAX(1,5)`:                  "in doubt",
		`=ROUND(A1/3,2)`:             "in doubt",
	} {
		got := WithDecimalComma(formula)
		if !SameFormula(formula, got) {
			t.Errorf("%s is not the same as %s", formula, got)
		}
		if !IsClearWithDecimalComma(formula) {
			got = "in doubt"
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", formula, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for formula, want := range map[string]string{
		`=sum(B2:B9)+LOG10(2)`:         "[SUM LOG10] [B2:B9]",
		`='It''s (1)'!A1&"'x'!B2"`:     "[] [It's (1)!A1]",
		`=SUM(S!A1:S!A5, 'a b'!C:C)`:   "[SUM] [S!A1:A5 a b!C:C]",
		`=SUM(B2:INDEX(B:B,ROW()-1))`:  "[SUM INDEX ROW] [B2:B B:B]",
		`=SUM(INDEX(A:A,2):A9)`:        "[SUM INDEX] [A:A A9]",
		`=SUM(Sales[[#ALL],[Q1]])`:     "[SUM] [] name column",
		`=IF(TRUE,SUM(#REF!),"#REF!")`: "[IF SUM] [] lost",
		`=TAX*1E5+Größe1`:              "[] [] name",
		`="never closed`:               "[] []",
	} {
		parsed, areas := Parse(formula), []string{}
		for _, ref := range parsed.References {
			areas = append(areas, strings.TrimPrefix(ref.Tab+"!"+ref.Area().String(), "!"))
		}
		got := fmt.Sprint(parsed.Functions, areas)
		for i, has := range []bool{parsed.HasName, parsed.HasTableColumn, parsed.HasLostReference} {
			if has {
				got += []string{" name", " column", " lost"}[i]
			}
		}
		if got != want {
			t.Errorf("%s is %s, want %s", formula, got, want)
		}
	}
}

func TestRewritingKeepsAllOtherText(t *testing.T) {
	pieces := []string{"A1", "$b$2", ":", "'a''b'!", "S!", `"`, "'", "(", "[", "]", "#", "1.5", ",", " ", "é", "C", "7"}
	seeded.Check(t, 500, func(r *rapid.T) {
		formula := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(r, "pieces"), "")
		if got := Rewrite(formula, func(ref Reference) Reference { return ref }); got != formula {
			r.Fatalf("%q became %q", formula, got)
		}
	})
}

func TestWhatStandsInRowsMovesWithThem(t *testing.T) {
	tab := &Snapshot{Rows: make([]Row, 6), Extras: map[Address]Extra{{4, 0}: {Note: "kept"}, {1, 0}: {Note: "gone"}}}
	tab.Merges = NewMerges(Area{4, 5, 0, 3}, Area{1, 2, 0, 2})
	tab.Protections = []ProtectedRange{{Area: Area{3, End, 0, 2}, Except: []Area{{5, 6, 0, 1}}}}
	tab.Apply(Plan{Changes: []Change{{Op: Insert, Row: 3}, {Op: Insert, Row: 4}}})
	tab.Apply(Plan{Changes: []Change{{Op: Delete, Row: 1}}})
	const want = "map[5:[A6:C6]] [{A5:B [A7]}] map[A6:{ kept  false  }]"
	if got := fmt.Sprint(tab.Merges, tab.Protections, tab.Extras); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
