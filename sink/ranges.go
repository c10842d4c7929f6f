package sink

import (
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// protectionsOf returns the protections that hold against the account.
func protectionsOf(protections []*sheets.ProtectedRange) []grid.ProtectedRange {
	var locks []grid.ProtectedRange
	for _, protection := range protections {
		if protection.WarningOnly || protection.RequestingUserCanEdit || protection.Range == nil {
			continue
		}
		lock := grid.ProtectedRange{Area: areaOf(protection.Range)}
		for _, exception := range protection.UnprotectedRanges {
			lock.Except = append(lock.Except, areaOf(exception))
		}
		locks = append(locks, lock)
	}
	return locks
}

func areaOf(r *sheets.GridRange) grid.Area {
	end := func(index int64) int {
		if index == 0 {
			return grid.End
		}
		return int(index)
	}
	return grid.Area{
		Top: int(r.StartRowIndex), Bottom: end(r.EndRowIndex),
		Left: int(r.StartColumnIndex), Right: end(r.EndColumnIndex),
	}
}

func gridRange(tab int64, area grid.Area) *sheets.GridRange {
	r := &sheets.GridRange{
		SheetId: tab, StartRowIndex: int64(area.Top),
		StartColumnIndex: int64(area.Left), EndColumnIndex: int64(area.Right),
		ForceSendFields: []string{"SheetId", "StartRowIndex", "StartColumnIndex"},
	}
	if area.Bottom != grid.End {
		r.EndRowIndex = int64(area.Bottom)
	}
	return r
}

func mergesOf(ranges []*sheets.GridRange, size grid.Size) grid.Merges {
	areas := make([]grid.Area, len(ranges))
	for i, r := range ranges {
		areas[i] = areaOf(r)
		areas[i].Bottom = min(areas[i].Bottom, size.Rows)
		areas[i].Right = min(areas[i].Right, size.Columns)
	}
	return grid.NewMerges(areas...)
}

func tablesOf(tables []*sheets.Table) (natives []grid.NativeTable) {
	for _, table := range tables {
		if table.Range == nil {
			continue
		}
		native := grid.NativeTable{ID: table.TableId, Name: table.Name, Area: areaOf(table.Range)}
		native.HasFooter = table.RowsProperties != nil && table.RowsProperties.FooterColorStyle != nil
		for _, column := range table.ColumnProperties {
			if column.ColumnType != "" && column.ColumnType != "COLUMN_TYPE_UNSPECIFIED" {
				native.Typed = append(native.Typed, native.Left+int(column.ColumnIndex))
			}
		}
		natives = append(natives, native)
	}
	return natives
}
