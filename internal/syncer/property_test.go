package syncer_test

import (
	"fmt"
	"slices"
	"testing"

	. "sheetsync/integration/world"

	"pgregory.net/rapid"

	"sheetsync/integration/seeded"
	"sheetsync/internal/sheetsim"
)

// TestAfterASyncTheTabIsRight draws tables of any values, tabs in any column order, and modes.
func TestAfterASyncTheTabIsRight(t *testing.T) {
	anyValue := rapid.OneOf(rapid.Just[any](""), rapid.Bool().AsAny(), rapid.String().AsAny(),
		rapid.SampledFrom([]any{"007", "'a", " ", "TRUE"}),
		rapid.Map(rapid.IntRange(-1e12, 1e12), func(n int) any { return float64(n) / 100 }))
	ids := rapid.SliceOfDistinct(rapid.Float64Range(0, 12), func(f float64) int { return int(f) })
	seeded.Check(t, 300, func(r *rapid.T) {
		mode := rapid.SampledFrom([]string{"update", "upsert", "add", "mirror"}).Draw(r, "mode")
		order := rapid.Permutation([]int{0, 1, 2, 3}).Draw(r, "order")
		place := func(cells ...any) []any {
			return []any{cells[order[0]], cells[order[1]], cells[order[2]], cells[order[3]]}
		}
		result, known := Rows{{"id", "a", "b"}}, map[int][]any{}
		for _, id := range ids.Draw(r, "query") {
			known[int(id)] = []any{int(id), anyValue.Draw(r, "a"), anyValue.Draw(r, "b")}
			result = append(result, known[int(id)])
		}

		before := slices.Concat(slices.Repeat(Rows{{"", "Title"}}, rapid.IntRange(0, 2).Draw(r, "titles")),
			Rows{place("ID", "A", "b ", "Notes")})
		after := slices.Clone(before)
		for _, drawn := range ids.Draw(r, "tab") {
			id, note := int(drawn), rapid.SampledFrom([]any{"", "note"}).Draw(r, "note")
			old := place(fmt.Sprint(id), anyValue.Draw(r, "a"), anyValue.Draw(r, "b"), note)
			before = append(before, old)
			switch {
			case known[id] != nil && mode != "add":
				after = append(after, place(fmt.Sprint(id), known[id][1], known[id][2], note))
			case mode != "mirror":
				after = append(after, old)
			case note != "":
				after = append(after, place(fmt.Sprint(id), "", "", note))
			}
			delete(known, id)
		}
		for _, row := range result[1:] {
			if known[row[0].(int)] != nil && mode != "update" {
				after = append(after, place(row[0], row[1], row[2], ""))
			}
		}

		w := NewWorld(t, before...)
		w.Options.Adopt = true // a column may have only NULLs
		keys := fmt.Sprintf("mode: %s, max_delete: 100%%, fields: {a: a, b: b}, allow: emptying, batch_rows: %d", mode,
			rapid.IntRange(1, 20).Draw(r, "batch"))
		first, second := w.Sync(keys, result...), w.Sync(keys, result...)
		var got string
		w.Edit(func(tab *sheetsim.Tab) { got = fmt.Sprintf("%#v", tab.Values()) })
		if expected := fmt.Sprintf("%#v",
			new(sheetsim.Book).AddTab("", after...).Values()); got != expected || first.Status != OK ||
			second.Writes > 0 {
			r.Fatalf("the run is %s %s, a second makes %d writes, and the tab is\n%s, want\n%s", first.Status,
				first.Error, second.Writes, got, expected)
		}
	})
}
