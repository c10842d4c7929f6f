package sheetsim

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// values serves the plain values API. The product only reads through it. The recorded
// traffic that checks this server writes too, and so does the benchmark's baseline.
func (s *Server) values(book *Book, verb string, c call) (object, error) {
	if verb == "/values:batchGet" {
		var ranges []object
		for _, a1 := range c.query["ranges"] {
			values, err := s.getValues(book, a1, c.query)
			if err != nil {
				return nil, err
			}
			ranges = append(ranges, values)
		}
		return object{"spreadsheetId": book.ID, "valueRanges": ranges}, nil
	}
	escaped, ok := strings.CutPrefix(verb, "/values/")
	escaped, clears := strings.CutSuffix(escaped, ":clear")
	escaped, appends := strings.CutSuffix(escaped, ":append")
	switch a1, err := url.PathUnescape(escaped); {
	case !ok || err != nil:
		return nil, errNotFound
	case c.method == http.MethodGet:
		return s.getValues(book, a1, c.query)
	case c.method == http.MethodPost && clears:
		return book.clearValues(a1)
	case c.method == http.MethodPost && appends:
		return s.appendValues(book, a1, c)
	case c.method == http.MethodPut:
		return s.putValues(book, a1, c)
	default:
		return nil, errNotFound
	}
}

func (s *Server) getValues(book *Book, a1 string, query url.Values) (object, error) {
	tab, a, err := book.locate(a1)
	switch {
	case err != nil:
		return nil, err
	case query.Get("majorDimension") == "COLUMNS":
		return nil, invalid("Only ROWS is modelled.")
	case s.MaxCells > 0 && a.cells() > s.MaxCells:
		return nil, errTooMuch
	}
	option := query.Get("valueRenderOption")
	answer := object{"range": tab.spell(a), "majorDimension": "ROWS"}
	values := renderValues(tab, a, func(cell *Cell) any {
		switch {
		case option == "FORMULA" && cell.Spilled && s.BlankSpills:
			return nil
		case option == "FORMULA":
			return cell.entered()
		case option == "UNFORMATTED_VALUE":
			return cell.Value
		default:
			return cell.Shown()
		}
	})
	if values != nil {
		answer["values"] = values
	}
	return answer, nil
}

// renderValues drops the blank cells at the end of each row, and the blank rows at the end.
func renderValues(t *Tab, a area, render func(*Cell) any) jsontext.Value {
	out, end := []byte("["), 0
	for row := a.top; row < min(a.bottom, len(t.cells)); row++ {
		out = append(out, '[')
		used := len(out)
		for column := a.left; column < min(a.right, len(t.cells[row])); column++ {
			value := render(&t.cells[row][column])
			if out = appendPlain(out, value); value != nil && value != "" {
				used, end = len(out), len(out)+len("]")
			}
			out = append(out, ',')
		}
		out = append(out[:used], "],"...)
	}
	if end == 0 {
		return nil
	}
	return append(out[:end], ']')
}

func appendPlain(out []byte, value any) []byte {
	switch v := value.(type) {
	case float64:
		return jsontext.AppendFloat(out, v, 64)
	case bool:
		return strconv.AppendBool(out, v)
	case string:
		return quote(out, v)
	case ErrorValue:
		return quote(out, string(v))
	default:
		return append(out, `""`...)
	}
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

// appendValues writes under the rows that are filled from the range's first cell down.
// It does not model how Google guesses at a table with gaps in it.
func (s *Server) appendValues(book *Book, a1 string, c call) (object, error) {
	tab, a, err := book.locate(a1)
	if err != nil {
		return nil, err
	}
	table, answer := area{a.top, a.top, a.left, a.left}, object{"spreadsheetId": book.ID}
	for ; tab.At(table.bottom, a.left).Value != nil; table.bottom++ {
		for tab.At(table.bottom, table.right).Value != nil {
			table.right++
		}
		answer["tableRange"] = tab.spell(area{table.top, table.bottom + 1, table.left, table.right})
	}
	answer["updates"], err = s.putValues(book, tab.spell(area{table.bottom, table.bottom + 1, a.left, a.left + 1}), c)
	return answer, err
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
	typed := c.query.Get("valueInputOption") != "RAW"
	rows, columns, cells := 0, map[int]bool{}, 0
	a.bottom, a.right = a.top+len(body.Values), a.left
	for i, values := range body.Values {
		a.right = max(a.right, a.left+len(values))
		row, before := slices.Clone(values), cells
		for j, value := range values {
			switch text, _ := value.(string); {
			case value == nil: // null skips a cell
				row[j] = tab.At(a.top+i, a.left+j)
				continue
			case typed && strings.HasPrefix(text, "="):
				row[j] = Cell{Formula: text}
			case typed || body.Dimension == "COLUMNS":
				return nil, invalid("Only rows of RAW values and of formulas are modelled.")
			}
			cells, columns[j] = cells+1, true
		}
		tab.Set(a.top+i, a.left, row...)
		if cells > before {
			rows++
		}
	}
	s.usage.Cells += cells
	return object{
		"spreadsheetId":  book.ID,
		"updatedRange":   tab.spell(a),
		"updatedRows":    rows,
		"updatedColumns": len(columns),
		"updatedCells":   cells,
	}, nil
}
