package sink

import (
	"maps"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

func columnRange(t *Tab, left, right int) *sheets.DimensionRange {
	columns := rowRange(t, span{left, right})
	columns.Dimension = "COLUMNS"
	return columns
}

func setWidths(t *Tab, widths map[int]int) (requests []*sheets.Request) {
	for _, column := range slices.Sorted(maps.Keys(widths)) {
		requests = append(requests, &sheets.Request{UpdateDimensionProperties: &sheets.UpdateDimensionPropertiesRequest{
			Range: columnRange(t, column, column+1), Fields: "pixelSize",
			Properties: &sheets.DimensionProperties{PixelSize: int64(widths[column])},
		}})
	}
	return requests
}

func openGaps(t *Tab, gaps []grid.Gap) (requests []*sheets.Request) {
	for _, gap := range gaps {
		if gap.Cuts > 0 {
			requests = append(requests, deleteColumns(t, gap.At, gap.At+gap.Cuts))
		}
		if gap.Count > 0 {
			requests = append(requests, &sheets.Request{InsertDimension: &sheets.InsertDimensionRequest{
				Range: columnRange(t, gap.At, gap.At+gap.Count), InheritFromBefore: gap.At > 0 && !gap.TakesAfterNext,
			}})
		}
	}
	return requests
}

func deleteColumns(t *Tab, left, right int) *sheets.Request {
	return &sheets.Request{DeleteDimension: &sheets.DeleteDimensionRequest{Range: columnRange(t, left, right)}}
}

// reorder sorts whole rows by their ranks, in a column that is there only for the length of the batch.
// So the order is ours and not that of Google's collation, and one that lands on other rows can be reversed.
func reorder(t *Tab, order *grid.Order) []*sheets.Request {
	if order == nil {
		return nil
	}
	if order.Drags != nil {
		return dragRows(t, order.Drags)
	}
	ranks := make([]*sheets.RowData, len(order.From))
	for to, from := range order.From {
		rank := &sheets.ExtendedValue{NumberValue: new(float64(to))}
		ranks[from] = &sheets.RowData{Values: []*sheets.CellData{{UserEnteredValue: rank}}}
	}
	start := &sheets.GridCoordinate{SheetId: t.ID, RowIndex: int64(order.Top), ForceSendFields: []string{"SheetId"}}
	rows := gridRange(t.ID, grid.Area{Top: order.Top, Bottom: order.Rows().Bottom}) // of any width
	byRank := &sheets.SortSpec{SortOrder: "ASCENDING", ForceSendFields: []string{"DimensionIndex"}}
	return append(openGaps(t, []grid.Gap{{At: 0, Count: 1}}),
		&sheets.Request{UpdateCells: &sheets.UpdateCellsRequest{Start: start, Rows: ranks, Fields: valueField}},
		&sheets.Request{SortRange: &sheets.SortRangeRequest{Range: rows, SortSpecs: []*sheets.SortSpec{byRank}}},
		deleteColumns(t, 0, 1))
}

// dragRows moves rows as people do, with all that is attached to them.
func dragRows(t *Tab, drags []grid.RowDrag) (requests []*sheets.Request) {
	for i, drag := range drags {
		// now returns where the line above a row lies, once the earlier drags have applied.
		now := func(row int) int {
			line := row
			for _, earlier := range drags[:i] {
				if earlier.Row < row {
					line--
				}
				if earlier.Above <= row {
					line++
				}
			}
			return line
		}
		if from, to := now(drag.Row), now(drag.Above); to != from && to != from+1 {
			requests = append(requests, &sheets.Request{MoveDimension: &sheets.MoveDimensionRequest{
				Source: rowRange(t, span{from, from + 1}), DestinationIndex: int64(to),
			}})
		}
	}
	return requests
}
