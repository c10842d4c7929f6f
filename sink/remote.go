package sink

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Of a tab with more cells than this, only the first rows are searched for formulas,
// and then the columns in which those rows refer to the table.
const (
	maxSearchedCells = 200_000
	searchedRows     = 1000
)

// formulaCache is the formulas that have been read of a tab, since its spreadsheet was opened.
// The parts of a split all ask for the same.
type formulaCache struct {
	formulas []grid.Formula
	columns  map[int]bool // those of a large tab that have been read to their end; nil if nothing has been read
}

// Remote returns the formulas in a spreadsheet's other tabs that name a tab or have lost a reference, and the named
// and charted ranges in that tab. It reports whether that took a request.
func Remote(ctx context.Context, t *Tab) (remote []grid.Remote, hasRead bool, err error) {
	others := slices.DeleteFunc(slices.Clone(t.book.Tabs), func(other *Tab) bool {
		return other.ID == t.ID || !other.IsGrid || other.Missing
	})
	for _, areasOf := range []func(other *Tab) []grid.Area{unreadTop, unreadColumns(t.Title)} {
		count, err := readFormulas(ctx, t.book, others, areasOf)
		if hasRead = hasRead || count > 0; err != nil {
			return nil, hasRead, err
		}
	}
	for _, other := range others {
		for _, formula := range other.cache.formulas {
			if refersTo(formula, t.Title) || strings.Contains(formula.Text, "#REF!") {
				remote = append(remote,
					grid.Remote{Formula: formula, Tab: &other.Properties, IsProtected: other.IsProtected(formula.At)})
			}
		}
	}
	return append(remote, rangesIn(t)...), hasRead, nil
}

// rangesIn returns the ranges of a tab that have a name, or that a chart shows.
func rangesIn(t *Tab) (remote []grid.Remote) {
	reference := func(r NamedRange) grid.Formula {
		return grid.Formula{Text: "=" + a1Ranges(t, within([]grid.Area{r.Area}, t.Size))[0]}
	}
	for _, named := range t.book.Ranges {
		if named.TabID == t.ID && named.ID != "" {
			name := "the named range " + named.Name
			remote = append(remote, grid.Remote{Formula: reference(named), Name: name, ID: named.ID})
		}
	}
	for _, charted := range t.book.charted {
		if charted.TabID == t.ID {
			remote = append(remote, grid.Remote{Formula: reference(charted), Name: charted.Name, IsProtected: true})
		}
	}
	return remote
}

func refersTo(formula grid.Formula, title string) bool {
	reaches := func(ref grid.Reference) bool { return ref.Reaches(title, "") }
	return strings.Contains(formula.Text, "!") && slices.ContainsFunc(grid.References(formula.Text), reaches)
}

func isLarge(t *Tab) bool { return t.Size.Cells() > maxSearchedCells && t.Size.Rows > searchedRows }

func unreadTop(t *Tab) []grid.Area {
	switch {
	case t.cache.columns != nil:
		return nil
	case isLarge(t):
		return []grid.Area{grid.WholeRows(0, searchedRows)}
	default:
		return []grid.Area{grid.WholeRows(0, grid.End)}
	}
}

// unreadColumns returns the function that gives the rest of a large tab's columns which refer to another tab.
func unreadColumns(title string) func(*Tab) []grid.Area {
	return func(t *Tab) (areas []grid.Area) {
		columns := map[int]bool{}
		for _, formula := range t.cache.formulas {
			if column := formula.At.Column; isLarge(t) && !t.cache.columns[column] && !columns[column] {
				columns[column] = refersTo(formula, title)
			}
		}
		for _, column := range slices.Sorted(maps.Keys(columns)) {
			if columns[column] {
				areas = append(areas, grid.Area{Top: searchedRows, Bottom: grid.End, Left: column, Right: column + 1})
			}
		}
		return areas
	}
}

// readFormulas adds some areas of some tabs to their caches, and returns for how many tabs it has asked.
func readFormulas(ctx context.Context, b *Book, tabs []*Tab, areasOf func(*Tab) []grid.Area) (int, error) {
	var reads []TabRead
	for _, tab := range tabs {
		if areas := areasOf(tab); areas != nil {
			reads = append(reads, formulaRead(tab, areas))
		}
	}
	for i, seen := range b.Read(ctx, reads...) {
		if seen.Err != nil {
			return len(reads), seen.Err
		}
		cache := &b.ByID(reads[i].Tab.ID).cache
		if cache.formulas = append(cache.formulas, formulasIn(seen.View)...); cache.columns == nil {
			cache.columns = map[int]bool{}
			continue
		}
		for _, area := range reads[i].Areas {
			cache.columns[area.Left] = true
		}
	}
	return len(reads), nil
}

// formulaRead reads through a copy of a tab, since a run of its own may go by what was last seen of that.
func formulaRead(t *Tab, areas []grid.Area) TabRead {
	return TabRead{Tab: new(*t), Reading: Reading{Detail: Formulas, Areas: areas}}
}

func formulasIn(view grid.View) (formulas []grid.Formula) {
	for _, block := range view {
		for i, row := range block.Rows {
			if !row.HasFormula() {
				continue
			}
			for column, cell := range row.Cells(nil, 0) {
				if at := (grid.Address{Row: block.Top + i, Column: block.Left + column}); cell.Formula != "" {
					formulas = append(formulas, grid.Formula{At: at, Text: cell.Formula})
				}
			}
		}
	}
	return formulas
}

// byTab returns the formulas that a batch rewrites in each other tab, down the tab.
func byTab(rewritten []grid.Rewritten) (groups [][]grid.Rewritten) {
	cells := slices.DeleteFunc(slices.Clone(rewritten), func(r grid.Rewritten) bool { return r.Tab == nil })
	slices.SortStableFunc(cells, func(a, b grid.Rewritten) int {
		return cmp.Or(cmp.Compare(a.Tab.ID, b.Tab.ID), a.At.Row-b.At.Row)
	})
	for i, cell := range cells {
		if i == 0 || cells[i-1].Tab.ID != cell.Tab.ID {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], cell)
	}
	return groups
}

// CheckRemote fails with ErrMoved unless the formulas that a batch rewrites in other tabs still read as they did.
func CheckRemote(ctx context.Context, b *Book, rewritten []grid.Rewritten) error {
	groups := byTab(rewritten)
	var reads []TabRead
	for _, group := range groups {
		area := group[0].At.Area()
		for _, cell := range group {
			area = area.Union(cell.At.Area())
		}
		reads = append(reads, formulaRead(b.ByID(group[0].Tab.ID), []grid.Area{area}))
	}
	for i, seen := range b.Read(ctx, reads...) {
		now := map[grid.Address]string{}
		for _, formula := range formulasIn(seen.View) {
			now[formula.At] = formula.Text
		}
		differs := func(cell grid.Rewritten) bool { return !grid.SameFormula(cell.Text, now[cell.At]) }
		if seen.Err != nil || slices.ContainsFunc(groups[i], differs) {
			return cmp.Or(seen.Err, ErrMoved)
		}
	}
	return nil
}

// encodeRemote encodes the formulas that a batch rewrites in other tabs.
func encodeRemote(rewritten []grid.Rewritten) (encoders []*encoder) {
	for _, group := range byTab(rewritten) {
		e := newEncoder(Packer{tab: group[0].Tab.ID, Properties: *group[0].Tab}, grid.Plan{})
		for _, cell := range group {
			e.add(grid.Formula{At: cell.At, Text: cell.New}.Replacing(cell.Text))
		}
		encoders = append(encoders, e)
	}
	return encoders
}

// moveNamedRanges returns the requests for the named ranges that a batch rewrites.
func moveNamedRanges(t *Tab, rewritten []grid.Rewritten) (requests []*sheets.Request) {
	for _, named := range rewritten {
		if named.ID != "" {
			area := grid.References(named.New)[0].Area()
			update := &sheets.NamedRange{NamedRangeId: named.ID, Range: gridRange(t.ID, area)}
			requests = append(requests,
				&sheets.Request{UpdateNamedRange: &sheets.UpdateNamedRangeRequest{NamedRange: update, Fields: "range"}})
		}
	}
	return requests
}
