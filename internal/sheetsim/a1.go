package sheetsim

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// area is a rectangle of cells. Bottom and right lie just outside it.
type area struct{ top, bottom, left, right int }

func (a area) cells() int { return (a.bottom - a.top) * (a.right - a.left) }

var (
	a1Range = regexp.MustCompile(`^(?:'((?:[^']|'')+)'|([^'!]+))(?:!(.+))?$`)
	a1Cells = regexp.MustCompile(`^([A-Za-z]{0,3})([0-9]*)(:([A-Za-z]{0,3})([0-9]*))?$`)
	// A title needs quotes unless it is a plain word that is no cell's name.
	plainTitle = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	cellName   = regexp.MustCompile(`^[A-Za-z]{1,3}[0-9]+$`)
)

// locate reads an A1 range. One that overlaps the grid is clipped, and one that starts outside it is an error.
func (b *Book) locate(a1 string) (*Tab, area, error) {
	unparsable := invalid("Unable to parse range: %s", a1)
	parts := a1Range.FindStringSubmatch(a1)
	if parts == nil {
		return nil, area{}, unparsable
	}
	tab, cells := b.Tab(strings.ReplaceAll(parts[1], "''", "'")+parts[2]), parts[3]
	if cells == "" && parts[2] != "" && (tab == nil || cellName.MatchString(a1)) && len(b.Tabs) > 0 {
		tab, cells = b.Tabs[0], a1
	}
	ends := a1Cells.FindStringSubmatch(cells)
	if tab == nil || tab.Chart || ends == nil || cells != "" && ends[3] == "" && !cellName.MatchString(cells) {
		return nil, area{}, unparsable
	}
	if ends[3] == "" {
		ends[4], ends[5] = ends[1], ends[2]
	}
	top, bottom := number(ends[2], 1), number(ends[5], max(tab.Rows, number(ends[2], 1)))
	left, right := columnNumber(ends[1], 1), columnNumber(ends[4], max(tab.Columns, columnNumber(ends[1], 1)))
	a := area{
		min(top, bottom) - 1,
		min(max(top, bottom), tab.Rows),
		min(left, right) - 1,
		min(max(left, right), tab.Columns),
	}
	if a.top < 0 || a.top >= tab.Rows || a.left >= tab.Columns {
		return nil, area{}, invalid("Range (%s) exceeds grid limits. Max rows: %d, max columns: %d", a1, tab.Rows,
			tab.Columns)
	}
	return tab, a, nil
}

func (b *Book) locateAll(ranges []string) (map[*Tab][]area, error) {
	areas := map[*Tab][]area{}
	for _, a1 := range ranges {
		tab, a, err := b.locate(a1)
		if err != nil {
			return nil, err
		}
		areas[tab] = append(areas[tab], a)
	}
	return areas, nil
}

// clip does the same for a range by indexes.
func (t *Tab) clip(r gridRange) (area, error) {
	a := area{r.Top, min(cmp.Or(r.Bottom, t.Rows), t.Rows), r.Left, min(cmp.Or(r.Right, t.Columns), t.Columns)}
	if a.top < 0 || a.left < 0 || a.top >= a.bottom || a.left >= a.right {
		return a, invalid("Range exceeds grid limits. Max rows: %d, max columns: %d", t.Rows, t.Columns)
	}
	return a, nil
}

func number(digits string, fallback int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return fallback
}

func columnNumber(letters string, fallback int) int {
	if letters == "" {
		return fallback
	}
	n := 0
	for _, letter := range strings.ToUpper(letters) {
		n = n*26 + int(letter-'A') + 1
	}
	return n
}

func cellAddress(row, column int) string {
	letters := ""
	for n := column + 1; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters + strconv.Itoa(row+1)
}

func (t *Tab) spell(a area) string {
	title := t.Title
	if !plainTitle.MatchString(title) || cellName.MatchString(title) {
		title = "'" + strings.ReplaceAll(title, "'", "''") + "'"
	}
	first, last := cellAddress(a.top, a.left), cellAddress(a.bottom-1, a.right-1)
	if first == last {
		return title + "!" + first
	}
	return fmt.Sprintf("%s!%s:%s", title, first, last)
}
