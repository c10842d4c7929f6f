package sheetsim

import (
	"slices"
	"strconv"
)

// Table is a native Table.
type Table struct {
	Name string
	Area
	HasFooter bool
	Types     []string // of its columns from the left, such as DATE; "" for none
}

func (t Table) id() string { return "table-" + t.Name }

func (t Table) overlaps(a area) bool {
	return a.top < t.Bottom && a.bottom > t.Top && a.left < t.Right && a.right > t.Left
}

func renderTable(t *Tab, table Table) object {
	var columns []object
	for i, kind := range pad(slices.Clip(table.Types), table.Right-table.Left) {
		columns = append(columns, object{"columnIndex": i, "columnType": kind})
	}
	rendered := object{
		"tableId": table.id(), "name": table.Name, "range": renderArea(t, table.Area), "columnProperties": columns,
	}
	if table.HasFooter {
		rendered["rowsProperties"] = object{"footerColorStyle": object{"themeColor": "ACCENT1"}}
	}
	return rendered
}

// checkUntyped refuses a number format under the header of a column that has a type.
func (t *Tab) checkUntyped(a area) error {
	for _, table := range t.Tables {
		for i, kind := range table.Types {
			body := Table{Area: Area{table.Top + 1, table.Bottom, table.Left + i, table.Left + i + 1}}
			if kind != "" && body.overlaps(a) {
				return invalid("You can't set the number format of cells in a typed column.")
			}
		}
	}
	return nil
}

// growTables has the Tables that end at a row take in the rows inserted there.
func (t *Tab) growTables(at, count int) {
	for i, table := range t.Tables {
		if table.Bottom == at && !table.HasFooter {
			t.Tables[i].Bottom += count
		}
	}
}

func addTable(t *Tab, data tableData) error {
	table := Table{Name: data.Name}
	for _, column := range data.Columns {
		table.Types = pad(table.Types, column.Index+1)
		table.Types[column.Index] = column.Type
	}
	t.Tables = append(t.Tables, table)
	return placeTable(t, len(t.Tables)-1, data.Range)
}

func updateTable(t *Tab, data tableData, fields string) error {
	i := slices.IndexFunc(t.Tables, func(table Table) bool { return table.id() == data.ID })
	if i < 0 || fields != "range" {
		return invalid("No table with id %q, or fields other than range.", data.ID)
	}
	return placeTable(t, i, data.Range)
}

// placeTable gives a Table its range, and a name to each of its columns that has none.
func placeTable(t *Tab, i int, r gridRange) error {
	a := area{r.Top, r.Bottom, r.Left, r.Right}
	if clipped, err := t.clip(r); err != nil || clipped != a {
		return invalid("The table's range must lie in the grid.")
	}
	if slices.ContainsFunc(t.Tables,
		func(other Table) bool { return other.Name != t.Tables[i].Name && other.overlaps(a) }) {
		return invalid("The table would overlap another.")
	}
	t.Tables[i].Area = Area{a.top, a.bottom, a.left, a.right}
	for column := a.left; column < a.right; column++ {
		if header := t.At(a.top, column); header.entered() == nil {
			t.Set(a.top, column, "Column "+strconv.Itoa(column-a.left+1))
		}
	}
	return nil
}
