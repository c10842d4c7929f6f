package mapping

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"

	"sheetsync/sink/grid"
)

// digest stands for a header in a claim. It is part of a stored format, as grid.HeaderKey is through it.
func digest(f field) string {
	sum := sha256.Sum256([]byte(f.key))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:6]
}

func claims(claim *grid.Claim, f field) bool {
	return claim != nil && slices.Contains(claim.Headers, digest(f))
}

// honour stops a run that would freeze a column which readers trust, or take over one that people filled.
func (r *Records) honour(claim *grid.Claim, tab *grid.Snapshot, t table) error {
	if claim == nil || r.spec.Adopt || r.spec.NoHeader || len(t.added) == len(r.fields) {
		return nil
	}
	for i, f := range r.fields {
		isNew := slices.Contains(t.added, i)
		switch owned := claims(claim, f); {
		case owned && isNew:
			return fmt.Errorf("the header %q is gone from row %d, so nothing was written; rename it back, "+
				"change fields to its new name, or run once with --adopt to add the column again", f.Header, t.header+1)
		case !owned && !isNew && !f.identity && len(r.spec.Fields) == 0 && isFilled(tab, t.header+1, t.columns[i]):
			return fmt.Errorf("the query's new column %q would take over column %s, which people have filled, so nothing was written; "+
				"rename one of the two, list the columns to sync in fields, or run once with --adopt to overwrite it",
				f.Header, grid.ColumnName(t.columns[i]))
		}
	}
	return nil
}

func isFilled(tab *grid.Snapshot, top, column int) bool {
	return slices.ContainsFunc(tab.Rows[top:], func(row grid.Row) bool {
		cell := row.At(column)
		return !cell.IsBlank() && !cell.IsUnticked()
	})
}

// claim returns what the tab should remember, and whether that differs from what it does.
func (r *Records) claim(old *grid.Claim) (*grid.Claim, bool) {
	claim := &grid.Claim{Sync: r.spec.Name, Tab: r.spec.Tab}
	for _, f := range r.fields {
		claim.Headers = append(claim.Headers, digest(f))
		pattern := grid.Pattern{Now: f.Format}
		if claims(old, f) {
			pattern = succeed(old.Formats[digest(f)], f.Format)
		}
		if pattern.Now != "" || pattern.Former != nil {
			if claim.Formats == nil {
				claim.Formats = map[string]grid.Pattern{}
			}
			claim.Formats[digest(f)] = pattern
		}
	}
	slices.Sort(claim.Headers)
	return claim, !reflect.DeepEqual(claim, old)
}

// succeed notes that a field's pattern is now another. The former pattern "" stands for the stock formats.
func succeed(pattern grid.Pattern, now string) grid.Pattern {
	const remembered = 3
	if pattern.Now == now {
		return pattern
	}
	former := slices.DeleteFunc(append([]string{pattern.Now}, pattern.Former...), func(p string) bool { return p == now })
	return grid.Pattern{Now: now, Former: former[:min(len(former), remembered)]}
}
