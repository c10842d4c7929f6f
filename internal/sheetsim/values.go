package sheetsim

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// values serves the plain values API. The product does not use it; the recorded
// traffic that checks this server does, and so does the benchmark's baseline.
func (s *Server) values(book *Book, verb string, c call) (object, error) {
	if verb == "/values:batchGet" {
		var ranges []object
		for _, a1 := range c.query["ranges"] {
			values, err := book.getValues(a1, c.query)
			if err != nil {
				return nil, err
			}
			ranges = append(ranges, values)
		}
		return object{"spreadsheetId": book.ID, "valueRanges": ranges}, nil
	}
	escaped, ok := strings.CutPrefix(verb, "/values/")
	escaped, clears := strings.CutSuffix(escaped, ":clear")
	switch a1, err := url.PathUnescape(escaped); {
	case !ok || err != nil:
		return nil, errNotFound
	case c.method == http.MethodGet:
		return book.getValues(a1, c.query)
	case c.method == http.MethodPost && clears:
		return book.clearValues(a1)
	case c.method == http.MethodPut && c.query.Get("valueInputOption") == "RAW":
		return s.putValues(book, a1, c)
	default:
		return nil, errNotFound
	}
}

func (b *Book) getValues(a1 string, query url.Values) (object, error) {
	tab, a, err := b.locate(a1)
	if err != nil || query.Get("majorDimension") == "COLUMNS" {
		return nil, cmp.Or(err, invalid("Only ROWS is modelled."))
	}
	answer := object{"range": tab.spell(a), "majorDimension": "ROWS"}
	values := tab.values(a, func(cell Cell) any {
		switch option := query.Get("valueRenderOption"); {
		case option == "FORMULA" && cell.Formula != "":
			return cell.Formula
		case option == "FORMULA" || option == "UNFORMATTED_VALUE":
			return cell.Value
		default:
			return cell.Shown()
		}
	})
	if len(values) > 0 {
		answer["values"] = values
	}
	return answer, nil
}

func (b *Book) clearValues(a1 string) (object, error) {
	tab, a, err := b.locate(a1)
	if err != nil {
		return nil, err
	}
	for row := a.top; row < min(a.bottom, len(tab.cells)); row++ {
		tab.Set(row, a.left, make([]any, max(0, min(a.right, len(tab.cells[row]))-a.left))...)
	}
	return object{"spreadsheetId": b.ID, "clearedRange": tab.spell(a)}, nil
}

func (s *Server) putValues(book *Book, a1 string, c call) (object, error) {
	var body struct {
		Values    [][]any `json:"values"`
		Dimension string  `json:"majorDimension"`
	}
	tab, a, err := book.locate(a1)
	if err = cmp.Or(err, c.decode(&body)); err != nil {
		return nil, err
	}
	rows, columns, cells := 0, map[int]bool{}, 0
	a.bottom, a.right = a.top+len(body.Values), a.left
	for i, values := range body.Values {
		a.right = max(a.right, a.left+len(values))
		row, before := slices.Clone(values), cells
		for j, value := range values {
			if value == nil { // null skips a cell
				row[j] = tab.At(a.top+i, a.left+j)
			} else {
				cells, columns[j] = cells+1, true
			}
		}
		tab.Set(a.top+i, a.left, row...)
		if cells > before {
			rows++
		}
	}
	s.usage.Cells += cells
	return object{"spreadsheetId": book.ID, "updatedRange": tab.spell(a), "updatedRows": rows, "updatedColumns": len(columns), "updatedCells": cells}, nil
}
