package grid

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// A formula's strings, and its words: names, numbers and references, with any tab in front.
	formulaToken = regexp.MustCompile(`"[^"]*"|(?:'[^']*')+![\w$:]+\(?|[\pL\w$:.!]+\(?`)
	// One corner of a reference: B2, $B$2, the 2 of 2:5, or the B of B:B.
	cornerForm = regexp.MustCompile(`^(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)([1-9][0-9]{0,7}))?$`)
)

// Unbounded is the row of B:B, or the column of 2:5.
const Unbounded = -1

// Reference is a cell or a range that a formula names.
type Reference struct {
	Tab      string // empty for the formula's own
	From, To Corner // the same for a single cell
	IsRange  bool
	IsOpen   bool // a function gives its end, as in B2:INDEX(…)
}

// Corner is one end of a reference.
type Corner struct {
	Address
	FixedRow, FixedColumn bool // by a $
}

// Area returns the cells that r covers.
func (r Reference) Area() Area {
	area := r.From.Area().Union(r.To.Area())
	if r.To.Row == Unbounded || r.IsOpen {
		area.Top, area.Bottom = max(0, r.From.Row), End
	}
	if r.To.Column == Unbounded {
		area.Left, area.Right = max(0, r.From.Column), End
	}
	return area
}

// IsIn reports whether r, in a formula of the named tab, refers to that tab.
func (r Reference) IsIn(title string) bool { return r.Tab == "" || strings.EqualFold(r.Tab, title) }

// WithRows returns r with each row that it names replaced.
func (r Reference) WithRows(move func(Corner) int) Reference {
	for _, corner := range []*Corner{&r.From, &r.To} {
		if corner.Row != Unbounded {
			corner.Row = max(0, move(*corner))
		}
	}
	return r
}

func parseCorner(text string) (Corner, bool) {
	parts := cornerForm.FindStringSubmatch(text)
	if parts == nil || text == "" {
		return Corner{}, false
	}
	row, _ := strconv.Atoi(parts[4]) // 0 if there is none
	return Corner{Address{row - 1, columnOf(parts[2])}, parts[3] != "", parts[1] != ""}, true
}

// respell returns the text of a corner that was spelt as old, changing no more of it than it must.
func (c Corner) respell(old string) string {
	parts := cornerForm.FindStringSubmatch(old)
	column, row := parts[2], parts[4]
	if c.Column != columnOf(column) {
		column = ColumnName(c.Column)
	}
	if c.Row != Unbounded {
		row = strconv.Itoa(c.Row + 1)
	}
	return parts[1] + column + parts[3] + row
}

// parseReference reads a token, and returns the texts of its corners too.
func parseReference(token string) (ref Reference, corners []string, ok bool) {
	split := strings.LastIndex(token, "!")
	corners = strings.Split(token[split+1:], ":")
	ref.Tab = strings.ReplaceAll(strings.Trim(token[:max(0, split)], "'"), "''", "'")
	if ref.From, ok = parseCorner(corners[0]); !ok || token[0] == '"' {
		return ref, nil, false
	}
	if len(corners) > 1 {
		ref.To, ref.IsRange = parseCorner(corners[1])
	}
	if ref.IsRange {
		return ref, corners, true
	}
	ref.To = ref.From
	ref.IsOpen = len(corners) > 1
	return ref, corners, ref.From.Row != Unbounded && ref.From.Column != Unbounded
}

// Rewrite returns formula with its references changed. The rest of its text stays as it is.
func Rewrite(formula string, change func(Reference) Reference) string {
	return formulaToken.ReplaceAllStringFunc(formula, func(token string) string {
		ref, corners, ok := parseReference(token)
		if !ok {
			return token
		}
		changed := change(ref)
		corners[0] = changed.From.respell(corners[0])
		if ref.IsRange {
			corners[1] = changed.To.respell(corners[1])
		}
		return token[:strings.LastIndex(token, "!")+1] + strings.Join(corners, ":")
	})
}

// References returns the cells and ranges that a formula names.
func References(formula string) (refs []Reference) {
	for _, token := range formulaToken.FindAllString(formula, -1) {
		if ref, _, ok := parseReference(token); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Drag returns formula as it reads after being dragged down by some rows.
func Drag(formula string, rows int) string {
	return Rewrite(formula, func(ref Reference) Reference {
		return ref.WithRows(func(corner Corner) int {
			if corner.FixedRow {
				return corner.Row
			}
			return corner.Row + rows
		})
	})
}

// Outline returns a formula as it reads wherever its cells stand.
func Outline(formula string) string {
	return Rewrite(formula, func(ref Reference) Reference {
		ref.From.Column, ref.To.Column = min(ref.From.Column, 0), min(ref.To.Column, 0)
		return ref.WithRows(func(Corner) int { return 0 })
	})
}

// Insertion is new rows in the named tab.
type Insertion struct {
	Tab       string
	At, Count int
}

// Row returns where a row stands afterwards.
func (in Insertion) Row(row int) int {
	if row < in.At {
		return row
	}
	return row + in.Count
}

// Reference returns what Sheets makes of a reference in that tab.
func (in Insertion) Reference(ref Reference) Reference {
	if !ref.IsIn(in.Tab) {
		return ref
	}
	return ref.WithRows(func(corner Corner) int { return in.Row(corner.Row) })
}

// ParseRange reads a range in A1 form, such as D2:E, B:C or 'My tab'!A1:C9.
func ParseRange(text string) (Reference, bool) {
	if text == "" {
		return Reference{}, false
	}
	ref, corners, ok := parseReference(text)
	return ref, ok && ref.IsRange && len(corners) == 2
}
