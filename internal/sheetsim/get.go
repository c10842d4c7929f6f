package sheetsim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

const commentsIncluded = "COMMENTS_VIEW_MODE_INCLUDED"

// selection is what a call asks to see of a spreadsheet.
type selection struct {
	fields   mask
	areas    map[*Tab][]area // if there are none, every tab whole
	withData bool            // a mask overrides it
	comments string          // the view mode
}

func (s *Server) get(book *Book, c call) (object, error) {
	fields, err := checkedMask(c.query.Get("fields"), knownBook)
	if err != nil {
		return nil, err
	}
	areas, err := book.locateAll(c.query["ranges"])
	if err != nil {
		return nil, err
	}
	withData := c.query.Get("includeGridData") == "true"
	return s.render(book, selection{fields, areas, withData, c.query.Get("commentsViewMode")})
}

// getByFilter does not keep the order of its filters.
func (s *Server) getByFilter(book *Book, c call) (object, error) {
	var body struct {
		Filters []struct {
			Range gridRange `json:"gridRange"`
		} `json:"dataFilters"`
		Comments string `json:"commentsViewMode"`
	}
	fields, err := checkedMask(c.query.Get("fields"), knownBook)
	if err = cmp.Or(err, c.decode(&body)); err != nil {
		return nil, err
	}
	areas := map[*Tab][]area{}
	for _, filter := range slices.Backward(body.Filters) {
		tab := book.find(func(t *Tab) bool { return t.ID == filter.Range.ID })
		if tab == nil {
			return nil, invalid("No grid with id: %d", filter.Range.ID)
		}
		a, err := tab.clip(filter.Range)
		if err != nil {
			return nil, err
		}
		areas[tab] = append(areas[tab], a)
	}
	return s.render(book, selection{fields: fields, areas: areas, comments: body.Comments})
}

// render describes a spreadsheet. Given areas, it has only their tabs.
func (s *Server) render(b *Book, asked selection) (object, error) {
	if len(asked.fields) > 0 {
		asked.withData = asked.fields.has("sheets", "data")
	}
	if err := s.permit(b, asked); err != nil {
		return nil, err
	}
	var tabs, named, threads []object
	for _, tab := range b.Tabs {
		for _, r := range tab.Ranges {
			named = append(named, object{"namedRangeId": r.id(), "name": r.Name,
				"range": renderArea(tab, r.Area)})
		}
		areas := asked.areas[tab]
		if len(asked.areas) == 0 {
			areas = []area{{bottom: tab.Rows, right: tab.Columns}}
		}
		if areas == nil {
			continue
		}
		rendered := b.renderTab(tab, areas, asked.fields.has("sheets", "developerMetadata"))
		if asked.withData && !tab.Chart {
			rendered["data"] = b.renderData(tab, areas, asked.fields.at("sheets", "data"))
		}
		if asked.comments == commentsIncluded {
			anchors, own := renderComments(tab)
			rendered["commentAnchors"], threads = anchors, append(threads, own...)
		}
		tabs = append(tabs, rendered)
	}
	properties := object{"title": b.Title, "locale": b.Locale, "timeZone": b.Zone}
	return asked.fields.prune(object{
		"spreadsheetId": b.ID, "properties": properties, "sheets": tabs, "namedRanges": named,
		"developerMetadata": renderMetadata(b.Metadata), "comments": threads,
	}), nil
}

func (s *Server) permit(b *Book, asked selection) error {
	cells := 0
	for _, areas := range asked.areas {
		for _, a := range areas {
			cells += a.cells()
		}
	}
	switch {
	case asked.fields["comments"] != nil && asked.comments != commentsIncluded:
		return invalid("Comments can be asked for only with a commentsViewMode that includes them.")
	case asked.comments == commentsIncluded && b.Access == Viewer:
		return errForbidden
	case asked.withData && s.MaxCells > 0 && cells > s.MaxCells:
		return errTooMuch
	}
	return nil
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

// renderTab lists only the Tables that the areas overlap.
func (b *Book) renderTab(t *Tab, areas []area, withMetadata bool) object {
	var metadata, protected []object
	if withMetadata {
		metadata = renderMetadata(t.Metadata)
	}
	for _, p := range t.Protected {
		covered := renderArea(t, Area{p.Top, p.Bottom, p.Left, p.Right})
		protected = append(protected, object{
			"protectedRangeId": p.ID, "description": p.Description, "range": covered,
			"warningOnly": p.WarningOnly, "requestingUserCanEdit": p.WarningOnly,
		})
	}
	rendered := object{"properties": b.properties(t), "developerMetadata": metadata, "protectedRanges": protected}
	var merges, tables []object
	for _, merge := range t.Merges {
		merges = append(merges, renderArea(t, merge))
	}
	for _, table := range t.Tables {
		if slices.ContainsFunc(areas, table.overlaps) {
			tables = append(tables, renderTable(t, table))
		}
	}
	rendered["merges"], rendered["tables"] = merges, tables
	var charts []object
	for i, source := range t.Charts {
		data := object{"sourceRange": object{"sources": []object{renderArea(&Tab{ID: source.Tab}, source.Area)}}}
		spec := object{"basicChart": object{"series": []object{{"series": data}}}}
		charts = append(charts, object{"chartId": i + 1, "spec": spec})
	}
	rendered["charts"] = charts
	if t.Filtered {
		rendered["basicFilter"] = object{"range": object{"sheetId": t.ID}}
	}
	renderHolders(t, rendered)
	return rendered
}

func renderMetadata(all []Metadata) (rendered []object) {
	for _, m := range all {
		rendered = append(rendered, object{"metadataId": m.ID, "metadataKey": m.Key, "metadataValue": m.Value})
	}
	return rendered
}

func renderArea(t *Tab, a Area) object {
	return object{
		"sheetId":          t.ID,
		"startRowIndex":    a.Top,
		"endRowIndex":      a.Bottom,
		"startColumnIndex": a.Left,
		"endColumnIndex":   a.Right,
	}
}

// renderComments gives a comment whose row was deleted an empty range.
func renderComments(t *Tab) (anchors, threads []object) {
	add := func(a Area, status Comment) {
		id := fmt.Sprint(t.ID, "-", len(anchors))
		anchors = append(anchors, object{"anchorId": id, "range": renderArea(t, a)})
		threads = append(threads, object{"anchorId": id, "status": commentStatuses[status]})
	}
	for row := 0; t.hasComments && row < len(t.cells); row++ {
		for column, cell := range t.cells[row] {
			if cell.Comment != NoComment {
				add(Area{row, row + 1, column, column + 1}, cell.Comment)
			}
		}
	}
	for _, row := range t.LostComments {
		add(Area{row, row, 0, 1}, OpenComment)
	}
	return anchors, threads
}

var commentStatuses = map[Comment]string{OpenComment: "OPEN", ResolvedComment: "RESOLVED"}

func (b *Book) renderData(t *Tab, areas []area, asked mask) []object {
	fields := asked.at("rowData", "values")
	w := cellWriter{
		entered: fields.has("userEnteredValue", "stringValue"), formula: fields.has("userEnteredValue", "formulaValue"),
		effective: fields.has("effectiveValue"), formatted: fields.has("formattedValue"), note: fields.has("note"),
		link: fields.has("hyperlink"), chip: fields.has("chipRuns"), validation: fields.has("dataValidation"),
		choices: fields.has("dataValidation", "condition", "values"), pivot: fields.has("pivotTable"), book: b,
	}
	for _, name := range []string{"userEnteredFormat", "effectiveFormat"} {
		if fields.has(name) {
			w.formats = append(w.formats, formatField{
				name, fields.has(name, "numberFormat"), fields.has(name, "textFormat", "bold"),
				fields.has(name, "backgroundColorStyle"), fields.has(name, "textFormat", "link"), map[look][]byte{},
			})
		}
	}
	var data []object
	for _, a := range areas {
		block := object{"startRow": a.top, "startColumn": a.left}
		if rows := w.rows(t, a); rows != nil {
			block["rowData"] = jsontext.Value(rows)
		}
		if asked["rowMetadata"] != nil {
			block["rowMetadata"] = renderRows(t, a)
		}
		data = append(data, block)
	}
	return data
}

func renderRows(t *Tab, a area) (rows []object) {
	for row := a.top; row < a.bottom; row++ {
		rows = append(rows, object{
			"hiddenByUser": slices.Contains(t.HiddenRows, row), "hiddenByFilter": t.Filtered && row > 0,
		})
	}
	return rows
}
