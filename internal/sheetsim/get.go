package sheetsim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func get(book *Book, c call) (object, error) {
	fields, err := checkedMask(c.query.Get("fields"), knownBook)
	if err != nil {
		return nil, err
	}
	return book.render(fields, c.query["ranges"], c.query.Get("includeGridData") == "true")
}

// render describes a spreadsheet. Given ranges, it has only their tabs. A mask overrides withData.
func (b *Book) render(fields mask, ranges []string, withData bool) (object, error) {
	if len(fields) > 0 {
		withData = fields.has("sheets", "data")
	}
	areas := map[*Tab][]area{}
	for _, a1 := range ranges {
		tab, a, err := b.locate(a1)
		if err != nil {
			return nil, err
		}
		areas[tab] = append(areas[tab], a)
	}
	var tabs, named []object
	for _, tab := range b.Tabs {
		for _, r := range tab.Ranges {
			named = append(named, object{"name": r.Name, "range": tab.renderArea(r.Area)})
		}
		if len(ranges) == 0 {
			areas[tab] = []area{{bottom: tab.Rows, right: tab.Columns}}
		}
		if areas[tab] == nil {
			continue
		}
		rendered := b.renderTab(tab, fields.has("sheets", "developerMetadata"))
		if withData && !tab.Chart {
			rendered["data"] = tab.renderData(areas[tab], fields.at("sheets", "data", "rowData", "values"))
		}
		tabs = append(tabs, rendered)
	}
	properties := object{"title": b.Title, "locale": b.Locale, "timeZone": b.Zone}
	return fields.prune(
		object{"spreadsheetId": b.ID, "properties": properties, "sheets": tabs, "namedRanges": named}), nil
}

func (b *Book) properties(t *Tab) object {
	properties := object{
		"sheetId":   t.ID,
		"title":     t.Title,
		"index":     slices.Index(b.Tabs, t),
		"hidden":    t.Hidden,
		"sheetType": "OBJECT",
	}
	if !t.Chart {
		properties["sheetType"] = "GRID"
		properties["gridProperties"] = object{
			"rowCount":          t.Rows,
			"columnCount":       t.Columns,
			"frozenRowCount":    t.Frozen,
			"frozenColumnCount": t.FrozenColumns,
		}
	}
	return properties
}

func (b *Book) renderTab(t *Tab, withMetadata bool) object {
	var metadata, protected []object
	for _, m := range t.Metadata {
		if withMetadata {
			metadata = append(metadata, object{"metadataId": m.ID, "metadataKey": m.Key, "metadataValue": m.Value})
		}
	}
	for _, p := range t.Protected {
		covered := t.renderArea(Area{p.Top, p.Bottom, p.Left, p.Right})
		protected = append(protected,
			object{"warningOnly": p.WarningOnly, "requestingUserCanEdit": p.WarningOnly, "range": covered})
	}
	rendered := object{"properties": b.properties(t), "developerMetadata": metadata, "protectedRanges": protected}
	var merges, tables []object
	for _, merge := range t.Merges {
		merges = append(merges, t.renderArea(merge))
	}
	for _, table := range t.Tables {
		tables = append(tables, object{"name": table.Name, "range": t.renderArea(table.Area)})
	}
	rendered["merges"], rendered["tables"] = merges, tables
	if t.Filtered {
		rendered["basicFilter"] = object{"range": object{"sheetId": t.ID}}
	}
	return rendered
}

func (t *Tab) renderArea(a Area) object {
	return object{
		"sheetId":          t.ID,
		"startRowIndex":    a.Top,
		"endRowIndex":      a.Bottom,
		"startColumnIndex": a.Left,
		"endColumnIndex":   a.Right,
	}
}

func (t *Tab) renderData(areas []area, fields mask) []object {
	w := cellWriter{
		entered: fields.has("userEnteredValue", "stringValue"), formula: fields.has("userEnteredValue", "formulaValue"),
		effective: fields.has("effectiveValue"), formatted: fields.has("formattedValue"), note: fields.has("note"),
		link: fields.has("hyperlink"), chip: fields.has("chipRuns"),
	}
	for _, name := range []string{"userEnteredFormat", "effectiveFormat"} {
		if fields.has(name) {
			w.formats = append(w.formats,
				formatField{name, fields.has(name, "numberFormat"), fields.has(name, "textFormat")})
		}
	}
	var data []object
	for _, a := range areas {
		block := object{"startRow": a.top, "startColumn": a.left}
		if rows := w.rows(t, a); rows != nil {
			block["rowData"] = jsontext.Value(rows)
		}
		data = append(data, block)
	}
	return data
}

// cellWriter spells cells by hand, since there can be millions.
type cellWriter struct {
	entered, formula, effective, formatted, note, link, chip bool
	formats                                                  []formatField
}

type formatField struct {
	name         string
	number, bold bool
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
	var format cellFormat
	if f.number {
		format.Number = c.Format
	}
	format.Text.Bold = f.bold && c.Bold
	if format == (cellFormat{}) {
		return out
	}
	encoded, _ := json.Marshal(&format) // it holds only text
	return append(append(quote(append(out, ','), f.name), ':'), encoded...)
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
