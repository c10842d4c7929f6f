package world

import (
	"fmt"
	"slices"

	"sheetsync/internal/sheetsim"
)

// Numbered returns a header, and count rows whose identifiers count from 1.
func Numbered(count, width int) Rows {
	result := Rows{{"id"}}
	for column := 1; column < width; column++ {
		result[0] = append(result[0], fmt.Sprintf("c%02d", column))
	}
	for n := 1; n <= count; n++ {
		row := make([]any, width)
		for column := range row {
			row[column] = n
		}
		result = append(result, row)
	}
	return result
}

// Formula returns a cell with a formula and its result.
func Formula(text string, result any) sheetsim.Cell {
	return sheetsim.Cell{Formula: text, Value: result}
}

// Formatted returns a cell with a number format.
func Formatted(v any, kind, pattern string) sheetsim.Cell {
	return sheetsim.Cell{Value: v, Format: &sheetsim.Format{Type: kind, Pattern: pattern}}
}

// The keys of some splits.
const (
	IntoTabs  = "mode: mirror, split_by: region, tab: '{{region}}'"
	IntoFiles = "mode: mirror, split_by: region, spreadsheet_name: 'Deals {{region}}', create: true"
	Sharing   = IntoFiles + ", share: {column: manager, role: writer}"
)

// Deals returns a result in which each of some regions has one row, whose identifiers count from 1.
func Deals(regions ...any) Rows {
	result := Rows{{"id", "region"}}
	for i, region := range regions {
		result = append(result, []any{i + 1, region})
	}
	return result
}

// Managed adds to each row the address of its region's manager.
func Managed(result Rows, managers map[any]string) Rows {
	with := Rows{append(slices.Clone(result[0]), "manager")}
	for _, row := range result[1:] {
		with = append(with, append(slices.Clone(row), managers[row[1]]))
	}
	return with
}

// ToNotes are the keys that store inputs in the real warehouse.
const ToNotes = ", writeback: {table: notes, warehouse: notes}"
