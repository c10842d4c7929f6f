package grid

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// A formula's strings, and its words: names, numbers and references, with any tab in front.
	formulaToken = regexp.MustCompile(`"[^"]*"|(?:'[^']*')+![\w$:]+|[\pL\w$:.!]+\(?`)
	// One end of a reference: B2, $B$2, or the 2 of 2:5.
	referenceEnd = regexp.MustCompile(`^(\$?[A-Za-z]{1,3})?(\$?)([0-9]+)$`)
)

// rowReference is a row that a formula names.
type rowReference struct {
	row      int
	anchored bool // by a $
	foreign  bool // in another tab
	closes   bool // as the end of a range
}

// moveRows returns formula with each row that it names replaced by the result of move.
func moveRows(formula string, move func(rowReference) int) string {
	return formulaToken.ReplaceAllStringFunc(formula, func(token string) string {
		if strings.HasPrefix(token, `"`) {
			return token
		}
		split := strings.LastIndex(token, "!") + 1
		ends := strings.Split(token[split:], ":")
		for i, end := range ends {
			parts := referenceEnd.FindStringSubmatch(end)
			if parts == nil || parts[1] == "" && len(ends) == 1 {
				continue
			}
			if number, err := strconv.Atoi(parts[3]); err == nil {
				row := move(rowReference{number - 1, parts[2] != "", split > 0, i > 0})
				ends[i] = parts[1] + parts[2] + strconv.Itoa(max(0, row)+1)
			}
		}
		return token[:split] + strings.Join(ends, ":")
	})
}

// Drag returns formula as it reads after being dragged down by some rows.
func Drag(formula string, rows int) string {
	return moveRows(formula, func(ref rowReference) int {
		if ref.anchored {
			return ref.row
		}
		return ref.row + rows
	})
}

// AfterInsert returns formula as Sheets rewrites it when count rows are inserted at a row.
func AfterInsert(formula string, at, count int) string {
	return moveRows(formula, func(ref rowReference) int {
		if ref.foreign || ref.row < at {
			return ref.row
		}
		return ref.row + count
	})
}

// RangeEnd returns the lowest row in which one of formula's ranges in its own tab ends.
func RangeEnd(formula string) (row int, ok bool) {
	if !strings.Contains(formula, ":") {
		return 0, false
	}
	moveRows(formula, func(ref rowReference) int {
		if ref.closes && !ref.foreign {
			row, ok = max(row, ref.row), true
		}
		return ref.row
	})
	return row, ok
}
