package layout

import (
	"strings"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// HeaderRows is how far down a header is looked for.
const HeaderRows = 50

// Displayed returns a cell's text as people see it, if that was read, and else its value.
func Displayed(cell grid.Cell) string {
	if cell.Text != "" {
		return strings.ReplaceAll(cell.Text, "\x00", "")
	}
	return cell.String()
}

// Headers returns the columns in which each header of a row stands, from left on, by fold.Header.
func Headers(row grid.Row, left int) map[string][]int {
	headers := map[string][]int{}
	for column, cell := range row.Cells(nil, 0) {
		if key := fold.Header(cell.String()); key != "" && column >= left {
			headers[key] = append(headers[key], column)
		}
	}
	return headers
}
