package sink

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// requestBytes bounds the JSON of a request, apart from its cells and patterns.
const requestBytes = 280

const (
	valueField  = "userEnteredValue"
	formatField = "userEnteredFormat.numberFormat"
)

// encoder joins neighbouring changes into as few requests as it can.
type encoder struct {
	filtered bool // a filter is on, and repeatCell would skip the rows that it hides
	bytes    int
	extent

	blocks     []*block
	paints     []*paint
	openBlocks map[blockShape]*block
	openPaints map[int]*paint // by column
	cells      []grid.Cell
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
	rows []byte
}

// paint is one format on a stretch of a column.
type paint struct {
	span
	column int
	format grid.Format
}

func newEncoder(t *Tab) *encoder {
	return &encoder{filtered: t.filtered, openBlocks: map[blockShape]*block{}, openPaints: map[int]*paint{}}
}

func (e *encoder) add(change grid.Change) {
	e.extent.add(change)
	e.cells = change.New.Cells(e.cells, e.columns)
	e.addRuns(valueField, change.Row, change.Values, appendValue)
	if e.filtered {
		e.addRuns(formatField, change.Row, change.Formats, appendFormat)
		return
	}
	for _, column := range change.Formats {
		e.addPaint(change.Row, column, e.cells[column].Format)
	}
}

// addRuns writes each run of adjacent columns apart, since updateCells cannot skip a cell.
func (e *encoder) addRuns(field string, row int, columns []int, appendCell func([]byte, *grid.Cell) []byte) {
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
			e.bytes += requestBytes
		}
		before := len(b.rows)
		b.rows = append(b.rows, `,{"values":[`...)
		for _, column := range columns[:shape.width] {
			b.rows = append(appendCell(b.rows, &e.cells[column]), ',')
		}
		b.rows = append(b.rows[:len(b.rows)-1], "]}"...)
		b.bottom = row + 1
		e.bytes += len(b.rows) - before
		columns = columns[shape.width:]
	}
}

func (e *encoder) addPaint(row, column int, format grid.Format) {
	if p := e.openPaints[column]; p != nil && p.bottom == row && p.format == format {
		p.bottom++
		return
	}
	p := &paint{span{row, row + 1}, column, format}
	e.paints = append(e.paints, p)
	e.openPaints[column] = p
	e.bytes += requestBytes + len(`\u0000`)*len(format.Pattern)
}

// appendValue writes a typed value, which neither the locale nor a leading = can turn into something else.
func appendValue(json []byte, cell *grid.Cell) []byte {
	switch {
	case cell.Formula != "":
		json = appendString(append(json, `{"userEnteredValue":{"formulaValue":`...), cell.Formula)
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

func appendFormat(json []byte, cell *grid.Cell) []byte {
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

func (b *block) appendRequest(json []byte, tab int64) []byte {
	const head = `{"updateCells":{"start":{"sheetId":%d,"rowIndex":%d,"columnIndex":%d},"fields":%q,"rows":[`
	json = fmt.Appendf(json, head, tab, b.top, b.left, b.field)
	return append(append(json, b.rows[1:]...), "]}}"...)
}

func (e *encoder) paintRequests(t *Tab) []*sheets.Request {
	requests := make([]*sheets.Request, len(e.paints))
	for i, p := range e.paints {
		cell := &sheets.CellData{}
		if p.format != (grid.Format{}) {
			number := &sheets.NumberFormat{Type: p.format.Type, Pattern: p.format.Pattern}
			cell.UserEnteredFormat = &sheets.CellFormat{NumberFormat: number}
		}
		stretch := grid.Area{Top: p.top, Bottom: p.bottom, Left: p.column, Right: p.column + 1}
		requests[i] = t.repeat(stretch, formatField, cell)
	}
	return requests
}
