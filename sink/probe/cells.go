package probe

import (
	"context"
	"fmt"
	"math"
	"strings"

	"sheetsync/sink"
	"sheetsync/sink/grid"
)

var cellChecks = []Check{
	{
		"insert", "An inserted row pushes down what stood there, and takes the format of one neighbour.",
		"New rows may show numbers and dates in a wrong format.", insertPushes,
	},
	{
		"format_stays", "Writing or emptying a cell keeps its number format.",
		"Syncs take away the formats that people set on synced cells.", formatStays,
	},
	{
		"grid_edge", "A write past the grid is refused, and a read is cut at its edge.",
		"A write may land outside the table after people delete rows.", gridEdge,
	},
	{
		"round_trip", "Text and numbers come back as they were sent, but for control characters.",
		"Cells with such values are written again by every run, and such an identifier is not found again.", roundTrip,
	},
	{
		"formulas", "A formula works in the spreadsheet's locale, and reads back as the same formula.",
		"Formula fields, filled formulas and stretched totals may show errors, or be written by every run.", formulas,
	},
	{
		"new_rows", "A row that is added under a hidden, highlighted one can be made visible and plain.",
		"New rows may be hidden, or highlighted like the last record.", newRows,
	},
	{
		"sort", "A sort by ranks moves whole rows, with their notes and formats, and leaves no column behind.",
		"With sort, people's cells may come apart from their records. Take sort out of the file.", sortsRows,
	},
	{
		"lift", "A range that starts at a row takes in a new row that is sorted into its place.",
		"A formula such as SUM(Data!B2:B) may miss the first rows of an empty tab. Write Data!B:B.", liftsRows,
	},
	{
		"references", "A range grows only by rows inside it, and a reference follows its cell past other rows.",
		"Totals and running balances may be left wrong as rows come and go. Use open ranges.", movesReferences,
	},
	{
		"drags", "A row that is moved takes its notes along, and a reference to it follows.",
		"A record that changes its section may lose people's cells. Give the tab no sections.", dragsRows,
	},
	{
		"links", "A cell's link is stored with its text, and reads back.",
		"Fields with link show no links, or are written by every run.", links,
	},
	{
		"controls", "A dropdown can be set and read, and a row that is added under it gets it too.",
		"New rows may lack the dropdown, checkbox or date rule of an input.", controls,
	},
	{
		"warnings", "A warning on a column reads back as it was set, and does not stop the account's writes.",
		"With protect: warn, every run writes, or fails. Take protect out of the file.", warnings,
	},
	{
		"tables", "A native Table takes in new rows and columns when it is given their range.",
		"Syncs into a Table fail, or leave new rows outside it. Convert it to a plain range.", tables,
	},
}

var percent = grid.Format{Type: "PERCENT", Pattern: "0%"}

func setPercent(row int) string {
	return setCell(row, "userEnteredFormat.numberFormat",
		`{"userEnteredFormat":{"numberFormat":{"type":"PERCENT","pattern":"0%"}}}`)
}

func insertPushes(ctx context.Context, s *Scratch) {
	s.send(ctx, setPercent(0), setText(1, "typed"), insertRow(1, false), insertRow(1, true), insertRow(7, true))
	tab := s.look(ctx)
	s.Expect(tab.Row(3).At(0).Text == "typed", "the row under the new ones did not move down")
	s.Expect(tab.Row(1).At(0).Format == percent, "a row did not take the format of the one above")
	s.Expect(tab.Row(2).At(0).Format != percent, "a row did not take the format of the one below")
}

func formatStays(ctx context.Context, s *Scratch) {
	s.send(ctx, setPercent(0), setText(0, "x"), setCell(0, "userEnteredValue", "{}"))
	cell := s.look(ctx).Row(0).At(0)
	s.Expect(cell.Format == percent, "the format is gone")
	s.Expect(cell.IsBlank(), "the cell was not emptied")
}

func gridEdge(ctx context.Context, s *Scratch) {
	s.expectRefusal(ctx, "a write under the last row", setText(5, "x"))
	s.send(ctx, setText(4, "last"))
	_, tab := s.open(ctx)
	s.Expect(s.read(ctx, tab, sink.Entered, grid.WholeRows(4, 9)).Row(4).At(0).Text == "last",
		"a range that reaches past the grid did not give its last row")
}

func roundTrip(ctx context.Context, s *Scratch) {
	var sent [][]grid.Cell
	for _, text := range []string{"'quoted", "=1+1", "007", "TRUE", "1-2", " spaces ", "a\r\nb", "a\x00b", "a\tb",
		"東京🙂"} {
		sent = append(sent, []grid.Cell{grid.TextCell(text)})
	}
	for _, number := range []float64{math.Copysign(0, -1), 1e-300, 0.1, 999_999_999_999_999, -1e300} {
		sent = append(sent, []grid.Cell{grid.NumberCell(number)})
	}
	_, tab := s.open(ctx)
	s.write(ctx, tab, changes(grid.Insert, 1, sent...))
	stored := s.read(ctx, tab, sink.Entered)
	for i, cells := range sent {
		cell := stored.Row(1 + i).At(0)
		s.Expect(cell.Holds(cells[0]), "%.40q came back as %.40q", cells[0].Entered(), cell.Entered())
	}
}

func formulas(ctx context.Context, s *Scratch) {
	sent := grid.Cell{Formula: `=if(b1:b1 > 0.5, round(B1, 1), "a, b")`}
	_, tab := s.open(ctx)
	s.write(ctx, tab, changes(grid.Update, 0, []grid.Cell{sent, grid.NumberCell(1.25)}))
	cell := s.read(ctx, tab, sink.Entered).Row(0).At(0)
	s.Expect(cell.Kind != grid.Error, "the formula gives %s", cell.Text)
	s.Expect(cell.Holds(sent), "%s came back as %s", sent.Formula, cell.Formula)
}

func newRows(ctx context.Context, s *Scratch) {
	const yellow = `{"userEnteredFormat":{"backgroundColorStyle":{"rgbColor":{"red":1,"green":1}}}}`
	s.send(ctx, setText(1, "last"), setCell(1, "userEnteredFormat.backgroundColorStyle", yellow), hideRow(1))
	plan := changes(grid.Insert, 2, []grid.Cell{grid.TextCell("new")})
	plan.Styles = map[int]grid.Style{0: ""}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	extras := s.read(ctx, tab, sink.Styled).Extras
	s.Expect(extras[grid.Address{Row: 1}].Style != "", "the highlight cannot be read")
	s.Expect(extras[grid.Address{Row: 2}].Style == "", "the new row is highlighted")
	s.Do(func() error {
		row, err := s.Session.ReadRaw(ctx, s.Book, "'"+s.Title+"'!A3", "sheets(data(rowMetadata(hiddenByUser)))")
		s.Expect(!strings.Contains(string(row), "true"), "the new row is hidden")
		return err
	})
}

func sortsRows(ctx context.Context, s *Scratch) {
	plan := changes(grid.Update, 1,
		[]grid.Cell{grid.TextCell("b"), {},
			{Kind: grid.Number, Number: 1, Format: percent}}, []grid.Cell{grid.TextCell("a")})
	plan.Notes = []grid.Note{{At: grid.Address{Row: 1, Column: 1}, Text: "of b"}}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	before := s.read(ctx, tab, sink.Entered)
	s.write(ctx, tab, grid.Plan{Order: &grid.Order{Top: 1, From: []int{1, 0}}})
	after := s.look(ctx)
	s.Expect(after.Size.Columns == 3, "the tab has %d columns, and had 3", after.Size.Columns)
	s.Expect(after.Row(1) == before.Row(2) && after.Row(2) == before.Row(1), "the two rows did not swap whole")
}

func liftsRows(ctx context.Context, s *Scratch) {
	const total = "=SUM(A2:A)"
	_, tab := s.open(ctx)
	s.write(ctx, tab, changes(grid.Update, 0, []grid.Cell{{Formula: total}}, []grid.Cell{grid.TextCell("old")}))
	plan := changes(grid.Insert, 1, []grid.Cell{grid.NumberCell(1)})
	plan.Lift.Swaps = true
	s.write(ctx, tab, plan)
	after := s.look(ctx)
	s.Expect(after.Row(2).At(0).Text == "old", "the old row did not give way")
	s.Expect(grid.SameFormula(after.Row(0).At(0).Formula, total), "the range became %s", after.Row(0).At(0).Formula)
}

func movesReferences(ctx context.Context, s *Scratch) {
	_, tab := s.open(ctx)
	s.write(ctx, tab, changes(grid.Update, 0, []grid.Cell{{Formula: "=SUM(B2:B4)+B4"}}))
	s.send(ctx, insertRow(4, true), insertRow(2, true), insertRow(2, true),
		fmt.Sprintf(`{"deleteDimension":{"range":%s}}`, oneRow(1)))
	formula := s.look(ctx).Row(0).At(0).Formula
	s.Expect(grid.SameFormula(formula, "=SUM(B2:B5)+B5"), "the formula became %s", formula)
}

func dragsRows(ctx context.Context, s *Scratch) {
	plan := changes(grid.Update, 0, []grid.Cell{{Formula: "=A2"}}, []grid.Cell{grid.TextCell("moved")})
	plan.Notes = []grid.Note{{At: grid.Address{Row: 1}, Text: "of the moved row"}}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	s.write(ctx, tab, grid.Plan{Order: grid.Dragging([]grid.RowDrag{{Row: 1, Above: 4}})})
	after := s.look(ctx)
	moved, formula := after.Row(3).At(0), after.Row(0).At(0).Formula
	s.Expect(moved.Text == "moved" && moved.Noted, "the row has not come to stand there with its note")
	s.Expect(grid.SameFormula(formula, "=A4"), "the reference became %s", formula)
}

func links(ctx context.Context, s *Scratch) {
	sent := grid.Cell{Kind: grid.Text, Text: "text", Link: "https://example.com/a?b=c"}
	plan := changes(grid.Update, 0, []grid.Cell{sent})
	plan.Linked = []int{0}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	cell := s.read(ctx, tab, sink.Entered).Row(0).At(0)
	s.Expect(cell == sent, "%q came back with the link %q", cell.Text, cell.Link)
}

func controls(ctx context.Context, s *Scratch) {
	dropdown := grid.Validation{Kind: grid.Dropdown, Choices: []string{"open", "+1"}}
	var plan grid.Plan
	plan.Rules = []grid.Rule{{Area: grid.Address{Row: 1}.Area(), Validation: dropdown}}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	s.write(ctx, tab, changes(grid.Insert, 2, []grid.Cell{grid.TextCell("open")}))
	extras := s.read(ctx, tab, sink.Styled).Extras
	s.Expect(extras[grid.Address{Row: 1}].HasValidation, "the dropdown cannot be read")
	s.Expect(extras[grid.Address{Row: 2}].HasValidation, "the new row has none")
}

func warnings(ctx context.Context, s *Scratch) {
	var plan grid.Plan
	plan.Warnings = []grid.WarningRange{{Label: "doctor", Area: grid.Area{Top: 1, Bottom: grid.End, Right: 1}}}
	_, tab := s.open(ctx)
	s.write(ctx, tab, plan)
	s.write(ctx, tab, changes(grid.Update, 1, []grid.Cell{grid.TextCell("written")}))
	seen := s.look(ctx).Warnings
	s.Expect(len(seen) == 1 && seen[0].Label == "doctor" && seen[0].Area.Top == 1 && seen[0].Area.Right == 1,
		"it came back as %v", seen)
}

func tables(ctx context.Context, s *Scratch) {
	day := grid.Cell{Kind: grid.Number, Number: 46000, Format: grid.DateFormat}
	s.send(ctx, setText(0, "day"), `{"addTable":{"table":{"name":"sheetsync_doctor_$ID",`+
		`"range":{"sheetId":$ID,"endRowIndex":2,"endColumnIndex":1},`+
		`"columnProperties":[{"columnIndex":0,"columnName":"day","columnType":"DATE"}]}}}`)
	_, tab := s.open(ctx)
	s.Expect(len(tab.Tables) == 1 && len(tab.Tables[0].Typed) == 1, "the Table, or its column's type, cannot be read")
	header := changes(grid.Head, 0, []grid.Cell{grid.TextCell("day"), grid.TextCell("seats")})
	header.Changes[0].Values = []int{1}
	for _, plan := range []grid.Plan{header, changes(grid.Insert, 2, []grid.Cell{day, grid.NumberCell(1)})} {
		s.Do(func() error {
			plan.Table = tab.Tables[0]
			return nil
		})
		s.write(ctx, tab, plan, grid.WholeRows(0, 1))
	}
	now := s.look(ctx)
	s.Expect(len(now.Tables) == 1 && now.Tables[0].Area == grid.Area{Bottom: 3, Right: 2}, "the Table did not grow")
	s.Expect(now.Row(0).At(1).Text == "seats" && day.SameValue(now.Row(2).At(0)), "the new cells were changed")
}
