package mapping

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// digest stands for a header in a claim. It is part of a stored format, as layout.HeaderKey is through it.
func digest(f field) string {
	sum := sha256.Sum256([]byte(f.key))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:6]
}

func claims(claim *grid.Claim, f field) bool {
	return claim != nil && slices.Contains(claim.Headers, digest(f))
}

// checkOwnership stops a run that would freeze a column which readers trust, or take over one that people filled.
func (t *table) checkOwnership(claim *grid.Claim) error {
	spec := t.records.spec
	isNewTable := len(t.added) == len(t.Columns)
	if claim == nil || spec.Adopt || spec.NoHeader || isNewTable {
		return nil
	}
	for i, f := range t.records.fields {
		isOurs := claims(claim, f)
		hasHeader := !slices.Contains(t.added, i)
		isUnlisted := !f.identity && len(spec.Fields) == 0
		switch {
		case isOurs && !hasHeader:
			return problem.HeaderGone(f.Header, t.Header)
		case !isOurs && hasHeader && isUnlisted && isFilled(t.tab, t.Header+1, t.Columns[i]):
			return problem.ColumnTakeover(f.Header, t.Columns[i])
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

// newClaim returns what the tab should remember.
func newClaim(r *Records, old *grid.Claim) *grid.Claim {
	claim := &grid.Claim{Sync: r.spec.Name, Tab: r.spec.Tab}
	for _, f := range r.fields {
		claim.Headers = append(claim.Headers, digest(f))
		pattern := grid.Pattern{Now: f.Format}
		if claims(old, f) {
			pattern = withPattern(old.Formats[digest(f)], f.Format)
		}
		if pattern.Now != "" || pattern.Former != nil {
			if claim.Formats == nil {
				claim.Formats = map[string]grid.Pattern{}
			}
			claim.Formats[digest(f)] = pattern
		}
	}
	slices.Sort(claim.Headers)
	return claim
}

// withPattern notes that a field's pattern is now another. The former pattern "" stands for the stock formats.
func withPattern(pattern grid.Pattern, now string) grid.Pattern {
	const remembered = 3
	if pattern.Now == now {
		return pattern
	}
	former := append([]string{pattern.Now}, pattern.Former...)
	former = slices.DeleteFunc(former, func(p string) bool { return p == now })
	return grid.Pattern{Now: now, Former: former[:min(len(former), remembered)]}
}
