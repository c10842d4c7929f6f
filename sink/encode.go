package sink

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"sheetsync/sink/grid"
)

// requestBytes bounds the JSON of a request, apart from its cells and fields.
const requestBytes = 200

const (
	valueField  = "userEnteredValue"
	formatField = "userEnteredFormat.numberFormat"
	linkField   = "userEnteredFormat.textFormat.link"
)

// encoder joins neighbouring changes into as few requests as it can.
type encoder struct {
	Packer
	extent
	bytes      int
	onlyCounts bool             // the bytes, and keeps none
	table      grid.NativeTable // which inserted rows join
	styles     map[int][]byte   // for inserted rows, as JSON
	styled     []int            // their columns
	looks      map[int][]grid.Style

	linked []int

	blocks     []*block
	paints     []*paint
	openBlocks map[blockShape]*block
	openPaints map[blockShape]*paint
	cells      []grid.Cell
	json       []byte // a buffer
}

// span is the rows from top up to bottom.
type span struct{ top, bottom int }

type blockShape struct {
	field       string
	left, width int
}

// block is one updateCells request. Its rows are already JSON.
type block struct {
	blockShape
	span
	rows [][]byte // apart, since one buffer would be copied each time that it grew
}

// paint is one repeatCell request: the same JSON for each cell in a stretch of a column.
type paint struct {
	blockShape
	span
	cell []byte
}

// appender adds the JSON for a column of the row that is being encoded.
type appender func(json []byte, column int) []byte

func newEncoder(packer Packer, plan grid.Plan) *encoder {
	e := &encoder{
		Packer: packer, table: plan.Table, styles: map[int][]byte{}, styled: slices.Sorted(maps.Keys(plan.Styles)),
		looks: plan.Looks, linked: plan.Linked,
		openBlocks: map[blockShape]*block{}, openPaints: map[blockShape]*paint{},
	}
	for column, style := range plan.Styles {
		e.styles[column] = styleJSON(style)
	}
	return e
}

func (e *encoder) add(change grid.Change) {
	e.extent.add(change)
	e.cells = change.New.Cells(e.cells, e.columns)
	e.addRuns(valueField, change.Row, change.Values, e.appendValue)
	e.addLooks(formatField, change.Row, e.untyped(change), e.appendFormat)
	if look, isKnown := e.looks[change.Record]; isKnown {
		e.addRuns(styleField, change.Row, grid.Span(0, len(look)), func(json []byte, column int) []byte {
			return append(json, styleJSON(look[column])...)
		})
	} else if change.Op == grid.Insert {
		e.addLooks(styleField, change.Row, e.styled, e.appendStyle)
	}
	for i, column := range e.linked {
		if slices.Contains(change.Values, column) || slices.Contains(change.Formats, column) {
			e.addRuns(linkField, change.Row, e.linked[i:i+1], e.appendLink)
		}
	}
}

// untyped returns the columns of a change's formats, without those in which a Table would refuse one.
func (e *encoder) untyped(change grid.Change) []int {
	if len(e.Tables) == 0 {
		return change.Formats
	}
	return slices.DeleteFunc(slices.Clone(change.Formats), func(column int) bool {
		if change.Op == grid.Insert && e.table.ID != "" {
			return slices.Contains(e.table.Typed, column)
		}
		return e.HasType(grid.Address{Row: change.Row, Column: column})
	})
}

// addLooks sets what many rows have alike once for them all, unless a filter would keep that from some.
func (e *encoder) addLooks(field string, row int, columns []int, appendCell appender) {
	if e.IsFiltered {
		e.addRuns(field, row, columns, appendCell)
		return
	}
	for _, column := range columns {
		shape := blockShape{field, column, 1}
		e.json = appendCell(e.json[:0], column)
		if p := e.openPaints[shape]; p != nil && p.bottom == row && bytes.Equal(p.cell, e.json) {
			p.bottom++
			continue
		}
		p := &paint{shape, span{row, row + 1}, bytes.Clone(e.json)}
		e.paints = append(e.paints, p)
		e.openPaints[shape] = p
		e.bytes += requestBytes + len(field) + len(p.cell)
	}
}

// addRuns writes each run of adjacent columns apart, since updateCells cannot skip a cell.
func (e *encoder) addRuns(field string, row int, columns []int, appendCell appender) {
	for len(columns) > 0 {
		shape := blockShape{field, columns[0], 1}
		for shape.width < len(columns) && columns[shape.width] == shape.left+shape.width {
			shape.width++
		}
		b := e.openBlocks[shape]
		if b == nil || b.bottom != row {
			b = &block{blockShape: shape, span: span{row, row}}
			e.blocks = append(e.blocks, b)
			e.openBlocks[shape] = b
			e.bytes += requestBytes + len(field)
		}
		e.json = append(e.json[:0], `{"values":[`...)
		for _, column := range columns[:shape.width] {
			e.json = append(appendCell(e.json, column), ',')
		}
		e.json = append(e.json[:len(e.json)-1], "]},"...)
		if !e.onlyCounts {
			b.rows = append(b.rows, bytes.Clone(e.json))
		}
		b.bottom = row + 1
		e.bytes += len(e.json)
		columns = columns[shape.width:]
	}
}

// appendValue writes a typed value, which neither the locale nor a leading = can turn into something else.
func (e *encoder) appendValue(json []byte, column int) []byte {
	switch cell := &e.cells[column]; {
	case cell.Formula != "":
		formula := spelt(cell.Formula, e.DecimalComma)
		json = appendString(append(json, `{"userEnteredValue":{"formulaValue":`...), formula)
	case cell.Kind == grid.Empty:
		return append(json, "{}"...)
	case cell.Kind == grid.Number:
		json = jsontext.AppendFloat(append(json, `{"userEnteredValue":{"numberValue":`...), cell.Number, 64)
	case cell.Kind == grid.Bool:
		json = strconv.AppendBool(append(json, `{"userEnteredValue":{"boolValue":`...), cell.Number != 0)
	default:
		json = appendString(append(json, `{"userEnteredValue":{"stringValue":`...), cell.Text)
	}
	return append(json, "}}"...)
}

// spelt returns a formula as Google takes it in a spreadsheet's locale.
func spelt(formula string, hasDecimalComma bool) string {
	if hasDecimalComma {
		return grid.WithDecimalComma(formula)
	}
	return formula
}

func (e *encoder) appendStyle(json []byte, column int) []byte {
	return append(json, e.styles[column]...)
}

func (e *encoder) appendLink(json []byte, column int) []byte {
	link := e.cells[column].Link
	if link == "" {
		return append(json, "{}"...)
	}
	return append(appendString(append(json, `{"userEnteredFormat":{"textFormat":{"link":{"uri":`...), link), "}}}}"...)
}

func (e *encoder) appendFormat(json []byte, column int) []byte {
	cell := &e.cells[column]
	if cell.Format == (grid.Format{}) {
		return append(json, "{}"...)
	}
	json = appendString(append(json, `{"userEnteredFormat":{"numberFormat":{"type":`...), cell.Format.Type)
	return append(appendString(append(json, `,"pattern":`...), cell.Format.Pattern), "}}}"...)
}

func appendString(json []byte, s string) []byte {
	json, _ = jsontext.AppendQuote(json, s) // it fails only to say that it replaced invalid UTF-8
	return json
}

// appendRequests adds each request with a comma after it. Links go last, since a value or a style takes them away.
func (e *encoder) appendRequests(json []byte) []byte {
	json = e.appendPaints(e.appendBlocks(json, false))
	return e.appendBlocks(json, true)
}

func (e *encoder) appendBlocks(json []byte, ofLinks bool) []byte {
	for _, b := range e.blocks {
		if (b.field == linkField) != ofLinks {
			continue
		}
		const head = `{"updateCells":{"start":{"sheetId":%d,"rowIndex":%d,"columnIndex":%d},"fields":%q,"rows":[`
		json = fmt.Appendf(json, head, e.tab, b.top, b.left, b.field)
		for _, row := range b.rows {
			json = append(json, row...)
		}
		json = append(json[:len(json)-1], "]}},"...)
	}
	return json
}

func (e *encoder) appendPaints(json []byte) []byte {
	for _, p := range e.paints {
		const request = `{"repeatCell":{"range":{"sheetId":%d,"startRowIndex":%d,"endRowIndex":%d,` +
			`"startColumnIndex":%d,"endColumnIndex":%d},"fields":%q,"cell":%s}},`
		json = fmt.Appendf(json, request, e.tab, p.top, p.bottom, p.left, p.left+1, p.field, p.cell)
	}
	return json
}
