package sheetsim

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Access is what the caller may do with a spreadsheet.
type Access int

// The levels of access.
const (
	Editor Access = iota
	Viewer
	Unshared
)

// Book is a spreadsheet.
type Book struct {
	ID, Title, Locale, Zone string
	Folder                  string
	Access                  Access
	Excel                   bool
	Tabs                    []*Tab
	Metadata                []Metadata

	// In Drive.
	Created     time.Time
	Trashed     bool
	Properties  map[string]string
	Permissions []Permission
}

// Tab is one tab. Its methods are what people do to it, and check nothing.
type Tab struct {
	ID                    int
	Title                 string
	Rows, Columns         int
	Frozen, FrozenColumns int
	Hidden, Chart         bool
	Filtered              bool // a filter hides every row under the first
	Protected             []Protection
	Merges                []Area
	Tables                []Table
	Ranges                []Named
	Views                 []View
	Formats               []ConditionalFormat
	Metadata              []Metadata
	HiddenRows            []int
	Widths                map[int]int // by column, where they have been set
	Charts                []Source
	LostComments          []int // where rows were deleted that had an open one

	// What others have reported of the references to a tab.
	SortsLeaveNamedTabs bool // a sort does not drag a reference such as Data!B2
	ShortensRanges      bool // a range that comes to have one cell is stored as that cell

	cells       [][]Cell // a row is replaced and never changed, so that copies of a tab can share it
	hasFormulas bool
	hasComments bool
}

// Cell is one cell.
type Cell struct {
	Value   any // nil, string, float64, bool or ErrorValue
	Formula string
	Format  *Format
	Note    string
	Link    string // a person's chip if it has no scheme

	Validation *Validation
	Pivot      *PivotTable
	Highlight  Colour
	Bold       bool
	Comment    Comment
	Spilled    bool  // the value is an array formula's
	Tag        int32 // for a test to know the cell again; it moves with the cell, and no write changes it
}

// Colour is a cell's background. The zero Colour is none.
type Colour struct {
	Red   float32 `json:"red,omitzero"`
	Green float32 `json:"green,omitzero"`
	Blue  float32 `json:"blue,omitzero"`
}

// Comment is the state of the thread on a cell.
type Comment uint8

// The states.
const (
	NoComment Comment = iota
	OpenComment
	ResolvedComment
)

// ErrorValue is the result of a formula that has failed, such as #N/A or Loading....
type ErrorValue string

// Format is a number format.
type Format struct {
	Type    string `json:"type"`
	Pattern string `json:"pattern,omitempty"`
}

// Area is a range of cells. Its bottom and right are just outside it.
type Area struct{ Top, Bottom, Left, Right int }

// Source is the cells that a chart shows. They do not follow rows that move.
type Source struct {
	Tab int
	Area
}

// Named is an area with a name.
type Named struct {
	Name string
	Area
}

func (n Named) id() string { return "id-" + n.Name }

// Protection is a range that the caller may not edit. An end of 0 is the end of the grid.
type Protection struct {
	Top, Bottom, Left, Right int
	WarningOnly              bool
	ID                       int
	Description              string
}

// Metadata is one piece of developer metadata on a tab.
type Metadata struct {
	ID         int
	Key, Value string
}

// Tab returns the tab of that name, whatever its letter case, or nil.
func (b *Book) Tab(title string) *Tab {
	return b.find(func(t *Tab) bool { return strings.EqualFold(t.Title, title) })
}

func (b *Book) find(fits func(*Tab) bool) *Tab {
	if i := slices.IndexFunc(b.Tabs, fits); i >= 0 {
		return b.Tabs[i]
	}
	return nil
}

// AddTab adds a tab of the usual size. Each cell of rows is a Cell, or a value for one.
func (b *Book) AddTab(title string, rows ...[]any) *Tab {
	tab := &Tab{ID: newID(), Title: title, Rows: max(1000, len(rows)), Columns: 26}
	if len(b.Tabs) == 0 {
		tab.ID = 0
	}
	for row, cells := range rows {
		tab.Set(row, 0, cells...)
	}
	b.Tabs = append(b.Tabs, tab)
	return tab
}

// Duplicate copies a tab, with its metadata under new ids.
func (b *Book) Duplicate(tab *Tab, title string) *Tab {
	duplicate := tab.clone()
	duplicate.ID, duplicate.Title = newID(), title
	for i := range duplicate.Metadata {
		duplicate.Metadata[i].ID = newID()
	}
	b.Tabs = append(b.Tabs, duplicate)
	return duplicate
}

func newID() int { return 1 + rand.IntN(1<<31-1) }

func (t *Tab) clone() *Tab {
	clone := *t
	clone.cells = slices.Clone(t.cells)
	clone.Metadata = slices.Clone(t.Metadata)
	clone.Protected = slices.Clone(t.Protected)
	clone.Tables = slices.Clone(t.Tables)
	clone.Widths = maps.Clone(t.Widths)
	clone.HiddenRows = slices.Clone(t.HiddenRows)
	clone.LostComments = slices.Clone(t.LostComments)
	return &clone
}

// At returns one cell.
func (t *Tab) At(row, column int) Cell {
	if row >= len(t.cells) || column >= len(t.cells[row]) {
		return Cell{}
	}
	return t.cells[row][column]
}

// Set types into a row from a column on, and grows the grid to fit. A plain value keeps the cell's format.
func (t *Tab) Set(row, column int, values ...any) {
	t.Rows, t.Columns = max(t.Rows, row+1), max(t.Columns, column+len(values))
	t.edit(row, column, len(values), func(i int, cell *Cell) {
		whole, isCell := values[i].(Cell)
		if !isCell {
			whole = *cell
			whole.Value, whole.Formula, whole.Link, whole.Spilled = values[i], "", "", false
		}
		whole.Tag = cmp.Or(whole.Tag, cell.Tag)
		switch v := whole.Value.(type) {
		case int:
			whole.Value = float64(v)
		case int64:
			whole.Value = float64(v)
		case string:
			if v == "" {
				whole.Value = nil
			}
		}
		*cell = whole
	})
}

func (t *Tab) edit(row, column, width int, change func(i int, cell *Cell)) {
	t.cells = pad(t.cells, row+1)
	cells := make([]Cell, max(len(t.cells[row]), column+width))
	copy(cells, t.cells[row])
	for i := range width {
		change(i, &cells[column+i])
		t.hasFormulas = t.hasFormulas || cells[column+i].hasReferences()
		t.hasComments = t.hasComments || cells[column+i].Comment != NoComment
	}
	t.cells[row] = cells
}

func pad[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

// Values returns the tab as people read it: formulas as text, blanks as "", and nothing blank at the ends.
func (t *Tab) Values() [][]any {
	rows, used := [][]any{}, 0
	for _, cells := range t.cells[:min(t.Rows, len(t.cells))] {
		values, width := []any{}, 0
		for _, cell := range cells[:min(t.Columns, len(cells))] {
			values = append(values, cmp.Or[any](cell.entered(), ""))
			if values[len(values)-1] != "" {
				width, used = len(values), len(rows)+1
			}
		}
		rows = append(rows, values[:width])
	}
	return rows[:used]
}

func (c *Cell) entered() any {
	if c.Formula != "" {
		return c.Formula
	}
	return c.Value
}

// InsertRows inserts blank rows.
func (t *Tab) InsertRows(at, count int) {
	t.cells = slices.Insert(pad(t.cells, at), at, make([][]Cell, count)...)
	t.followRows(inserting(at, count))
	t.Rows += count
	if at < t.Frozen {
		t.Frozen += count
	}
}

// DeleteRows deletes rows.
func (t *Tab) DeleteRows(at, count int) {
	t.removeRows(at, count)
	t.followInFormulas(ofRows(deleting(at, count)))
}

// removeRows is DeleteRows, but leaves the formulas as they read.
func (t *Tab) removeRows(at, count int) {
	for _, row := range t.cells[min(at, len(t.cells)):min(at+count, len(t.cells))] {
		if slices.ContainsFunc(row, func(cell Cell) bool { return cell.Comment == OpenComment }) {
			t.LostComments = append(t.LostComments, at)
		}
	}
	t.cells = slices.Delete(t.cells, min(at, len(t.cells)), min(at+count, len(t.cells)))
	t.followInAreas(deleting(at, count))
	t.Rows, t.Frozen = t.Rows-count, t.Frozen-max(0, min(t.Frozen, at+count)-at)
}

// MoveRow drags a row, so that it ends up at another index.
func (t *Tab) MoveRow(from, to int) {
	t.cells = move(t.cells, from, to)
	t.followRows(moving(from, to))
}

// InsertColumns inserts blank columns.
func (t *Tab) InsertColumns(at, count int) {
	t.Columns += count
	t.followColumns(inserting(at, count))
	t.eachRow(func(row []Cell) []Cell { return slices.Insert(pad(row, at), at, make([]Cell, count)...) })
}

// DeleteColumns deletes columns.
func (t *Tab) DeleteColumns(at, count int) {
	t.Columns -= count
	t.followColumns(deleting(at, count))
	t.eachRow(func(row []Cell) []Cell { return slices.Delete(row, min(at, len(row)), min(at+count, len(row))) })
}

// MoveColumn drags a column, so that it ends up at another index.
func (t *Tab) MoveColumn(from, to int) {
	t.followColumns(moving(from, to))
	t.eachRow(func(row []Cell) []Cell { return move(row, from, to) })
}

func (t *Tab) eachRow(change func([]Cell) []Cell) {
	for i, row := range t.cells {
		if row != nil {
			t.cells[i] = change(slices.Clone(row))
		}
	}
}

func move[T any](list []T, from, to int) []T {
	list = pad(list, max(from, to)+1)
	moved := list[from]
	return slices.Insert(slices.Delete(list, from, from+1), to, moved)
}

// Sort sorts the rows from top up to bottom by a column. Blanks go last, in either direction.
// Hidden rows stay where they are.
func (t *Tab) Sort(top, bottom, column int, descending bool) {
	t.cells = pad(t.cells, bottom)
	rank := func(row []Cell) (class int, number float64, text string) {
		switch v := pad(slices.Clip(row), column+1)[column].Value.(type) {
		case nil:
			return 2, 0, ""
		case float64:
			return 0, v, ""
		default:
			return 1, 0, strings.ToLower(fmt.Sprint(v))
		}
	}
	unsorted := slices.Clone(t.cells)
	var places []int
	for row := top; row < bottom; row++ {
		if !slices.Contains(t.HiddenRows, row) {
			places = append(places, row)
		}
	}
	rows := slices.Clone(places)
	slices.SortStableFunc(rows, func(a, b int) int {
		classA, numberA, textA := rank(unsorted[a])
		classB, numberB, textB := rank(unsorted[b])
		order := cmp.Or(classA-classB, cmp.Compare(numberA, numberB), strings.Compare(textA, textB))
		if descending && classA < 2 && classB < 2 {
			return -order
		}
		return order
	})
	for i, was := range rows {
		t.cells[places[i]] = unsorted[was]
		t.dragRow(places[i], places[i]-was)
	}
}
