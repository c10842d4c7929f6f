package sheetsim

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// cellWriter spells cells by hand, since there can be millions.
type cellWriter struct {
	entered, formula, effective, formatted, note, link, chip bool
	validation, choices, pivot                               bool
	book                                                     *Book
	formats                                                  []formatField
}

type formatField struct {
	name                          string
	number, bold, highlight, link bool
	spelt                         map[look][]byte
}

// look is the format of a cell, as far as it was asked for.
type look struct {
	number    Format
	bold      bool
	highlight Colour
	link      string
}

// rows drops the blank cells at the end of each row, and the blank rows at the end.
func (w cellWriter) rows(t *Tab, a area) []byte {
	out, end := []byte("["), 0
	for row := a.top; row < min(a.bottom, len(t.cells)); row++ {
		start := len(out)
		out = append(out, `{"values":[`...)
		used := start
		for column := a.left; column < min(a.right, len(t.cells[row])); column++ {
			before := len(out)
			out = w.cell(out, &t.cells[row][column])
			if len(out) > before+len("{}") {
				used = len(out)
			}
			out = append(out, ',')
		}
		if used == start {
			out = append(out[:start], "{},"...)
		} else {
			out = append(out[:used], "]},"...)
			end = len(out)
		}
	}
	if end == 0 {
		return nil
	}
	return append(out[:end-1], ']')
}

func (w cellWriter) cell(out []byte, c *Cell) []byte {
	start := len(out)
	switch {
	case c.Formula != "" && w.formula:
		out = append(quote(append(out, `,"userEnteredValue":{"formulaValue":`...), c.Formula), '}')
	case c.Formula == "" && c.Value != nil && !c.Spilled && w.entered:
		out = appendValue(append(out, `,"userEnteredValue":`...), c.Value)
	}
	if c.Value != nil && w.effective {
		out = appendValue(append(out, `,"effectiveValue":`...), c.Value)
	}
	if c.Value != nil && w.formatted {
		out = quote(append(out, `,"formattedValue":`...), c.Shown())
	}
	if c.Note != "" && w.note {
		out = quote(append(out, `,"note":`...), c.Note)
	}
	if c.Validation != nil && w.validation {
		out = w.appendValidation(out, c.Validation)
	}
	if c.Pivot != nil && w.pivot {
		out = append(append(out, `,"pivotTable":`...), w.book.renderPivot(c.Pivot)...)
	}
	out = w.appendLink(out, c.Link)
	for _, field := range w.formats {
		out = field.append(out, c)
	}
	if len(out) == start {
		return append(out, "{}"...)
	}
	out[start] = '{'
	return append(out, '}')
}

func (w cellWriter) appendValidation(out []byte, rule *Validation) []byte {
	out = quote(append(out, `,"dataValidation":{"condition":{"type":`...), rule.Type)
	if w.choices && rule.Choices != nil {
		out = append(out, `,"values":[`...)
		for _, choice := range rule.Choices {
			out = append(quote(append(out, `{"userEnteredValue":`...), choice), "},"...)
		}
		out[len(out)-1] = ']'
	}
	return append(out, "}}"...)
}

func (w cellWriter) appendLink(out []byte, link string) []byte {
	switch isURL := strings.Contains(link, ":"); {
	case isURL && w.link:
		return quote(append(out, `,"hyperlink":`...), link)
	case link != "" && !isURL && w.chip:
		return append(quote(append(out, `,"chipRuns":[{"chip":{"personProperties":{"email":`...), link), "}}}]"...)
	default:
		return out
	}
}

func (f formatField) append(out []byte, c *Cell) []byte {
	seen := look{bold: f.bold && c.Bold}
	if f.number && c.Format != nil {
		seen.number = *c.Format
	}
	if f.highlight {
		seen.highlight = c.Highlight
	}
	if f.link && strings.Contains(c.Link, ":") {
		seen.link = c.Link
	}
	if seen == (look{}) {
		return out
	}
	if f.spelt[seen] == nil {
		var format cellFormat
		if seen.number != (Format{}) {
			format.Number = new(seen.number)
		}
		format.Text.Bold = seen.bold
		format.Text.Link.URI = seen.link
		format.Colour = seen.highlight
		format.Background.Colour = seen.highlight
		f.spelt[seen], _ = json.Marshal(&format) // it holds only text and numbers
	}
	return append(append(quote(append(out, ','), f.name), ':'), f.spelt[seen]...)
}

func appendValue(out []byte, value any) []byte {
	switch v := value.(type) {
	case float64:
		out = jsontext.AppendFloat(append(out, `{"numberValue":`...), v, 64)
	case bool:
		out = strconv.AppendBool(append(out, `{"boolValue":`...), v)
	case string:
		out = quote(append(out, `{"stringValue":`...), v)
	case ErrorValue:
		types := map[ErrorValue]string{
			"#N/A":       "N_A",
			"#DIV/0!":    "DIVIDE_BY_ZERO",
			"#REF!":      "REF",
			"Loading...": "LOADING",
		}
		out = append(quote(append(out, `{"errorValue":{"type":`...), cmp.Or(types[v], "ERROR")), '}')
	}
	return append(out, '}')
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces what is not UTF-8
	return out
}
