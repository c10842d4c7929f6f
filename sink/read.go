package sink

import (
	"context"
	"strconv"
	"strings"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// Reading says what to read of a tab, in one request.
type Reading struct {
	Detail Detail
	Areas  []grid.Area
}

// Detail is which parts of each cell a Reading is after.
type Detail uint8

const (
	// Entered is what a sync needs: what was entered, to tell formulas from values, and the tab's markers.
	Entered Detail = iota
	// Shown is what an import needs: what each cell displays.
	Shown
	// Annotated is that, with notes, links and chips.
	Annotated
)

func (d Detail) fields() string {
	cell := "userEnteredValue,effectiveValue,userEnteredFormat(numberFormat),note"
	if d != Entered {
		cell = "userEnteredValue(formulaValue),effectiveValue,formattedValue,effectiveFormat(numberFormat)"
	}
	if d == Annotated {
		cell += ",note,hyperlink,textFormatRuns(format(link)),chipRuns(chip)"
	}
	return propertyFields + ",data(startRow,startColumn,rowData(values(" + cell + ")))"
}

// Read fails with ErrMoved if the tab has lost or gained columns since t last saw it.
// Reading what was Entered, it fails with ErrRival if a batch that t does not know of has applied.
func (t *Tab) Read(ctx context.Context, reading Reading) (grid.View, error) {
	fields := reading.Detail.fields()
	if reading.Detail == Entered {
		fields += "," + metadataFields
	}
	var seen reply
	get := func(ctx context.Context, api *sheets.SpreadsheetsService) error {
		call := api.Get(t.book.ID).Ranges(t.ranges(reading.Areas, t.Size)...)
		_, err := call.Fields(googleapi.Field("sheets(" + fields + ")")).Context(ctx).Do()
		return err
	}
	err := t.book.session.read(ctx, exchange{decode: seen.decode}, get)
	if hasOutcome(err, invalid) {
		return nil, t.diagnose(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	sheet, found := seen.sheet(t.ID)
	switch {
	case !found || int(sheet.Properties.GridProperties.ColumnCount) != t.Size.Columns:
		return nil, ErrMoved
	case parseMetadata(t.ID, sheet.Metadata).sequence() > t.Sequence():
		return nil, ErrRival
	}
	t.observe(sheet.Properties)
	return sheet.view(), nil
}

// diagnose returns ErrMoved if a change to the tab explains why a request was invalid, and else the refusal.
func (t *Tab) diagnose(ctx context.Context, refusal error) error {
	later, err := t.book.session.Open(ctx, t.book.ID)
	if err == nil && t.differs(later) {
		return ErrMoved
	}
	return refusal
}

// ranges spells areas in A1 form. One that starts outside the grid is blank, and Google would refuse it.
func (t *Tab) ranges(areas []grid.Area, size grid.Size) []string {
	title := "'" + strings.ReplaceAll(t.Title, "'", "''") + "'!"
	var ranges []string
	for _, area := range areas {
		if area.Within(size).Cells() == 0 {
			continue
		}
		start := grid.Address{Row: area.Top, Column: area.Left}
		end := grid.ColumnName(min(area.Right, size.Columns) - 1)
		if area.Bottom != grid.End {
			end += strconv.Itoa(area.Bottom)
		}
		ranges = append(ranges, title+start.String()+":"+end)
	}
	if ranges == nil {
		return []string{title + "A1"} // no range at all would mean the whole spreadsheet
	}
	return ranges
}
