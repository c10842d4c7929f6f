package journal

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sheetsync/sink/grid"
)

// storedRow is a row as a JSON array. A plain value stands for itself, null for a blank cell,
// and a storedCell for any other.
type storedRow struct{ cells grid.Row }

// storedCell has one of its first six fields, or else no value.
type storedCell struct {
	Text     *string  `json:"text,omitzero"`
	Error    *string  `json:"error,omitzero"`
	Bool     *bool    `json:"bool,omitzero"`
	Number   *float64 `json:"number,omitzero"`
	Date     *float64 `json:"date,omitzero"`     // a number as yyyy-mm-dd
	DateTime *float64 `json:"datetime,omitzero"` // a number as yyyy-mm-dd hh:mm:ss

	Shown   string `json:"shown,omitzero"`
	Formula string `json:"formula,omitzero"`
	Format  string `json:"format,omitzero"` // its type
	Pattern string `json:"pattern,omitzero"`
	Link    string `json:"link,omitzero"`
	Spilled bool   `json:"spilled,omitzero"`
	Noted   bool   `json:"noted,omitzero"`
}

var (
	dateFormat     = grid.Format{Type: "DATE", Pattern: "yyyy-mm-dd"}
	dateTimeFormat = grid.Format{Type: "DATE_TIME", Pattern: "yyyy-mm-dd hh:mm:ss"}
)

// MarshalJSONTo implements json.MarshalerTo.
func (r storedRow) MarshalJSONTo(encoder *jsontext.Encoder) error {
	var buffer [32]grid.Cell
	err := encoder.WriteToken(jsontext.BeginArray)
	for _, cell := range r.cells.Cells(buffer[:], 0) {
		err = cmp.Or(err, encodeCell(encoder, cell))
	}
	return cmp.Or(err, encoder.WriteToken(jsontext.EndArray))
}

func encodeCell(encoder *jsontext.Encoder, cell grid.Cell) error {
	switch cell {
	case grid.Cell{}:
		return encoder.WriteToken(jsontext.Null)
	case grid.TextCell(cell.Text):
		return encoder.WriteToken(jsontext.String(cell.Text))
	case grid.NumberCell(cell.Number):
		return encoder.WriteToken(jsontext.Float(cell.Number))
	case grid.BoolCell(!cell.IsUnticked()):
		return encoder.WriteToken(jsontext.Bool(!cell.IsUnticked()))
	default:
		return json.MarshalEncode(encoder, storedCellOf(cell))
	}
}

func storedCellOf(cell grid.Cell) *storedCell {
	stored := &storedCell{
		Shown: cell.Text, Formula: cell.Formula, Format: cell.Format.Type, Pattern: cell.Format.Pattern,
		Link: cell.Link, Spilled: cell.Spilled, Noted: cell.Noted,
	}
	switch {
	case cell.Kind == grid.Text:
		stored.Text, stored.Shown = &cell.Text, ""
	case cell.Kind == grid.Error:
		stored.Error, stored.Shown = &cell.Text, ""
	case cell.Kind == grid.Bool:
		stored.Bool = new(!cell.IsUnticked())
	case cell.Kind == grid.Number && cell.Format == dateFormat:
		stored.Date, stored.Format, stored.Pattern = &cell.Number, "", ""
	case cell.Kind == grid.Number && cell.Format == dateTimeFormat:
		stored.DateTime, stored.Format, stored.Pattern = &cell.Number, "", ""
	case cell.Kind == grid.Number:
		stored.Number = &cell.Number
	}
	return stored
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (r *storedRow) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '[' {
		return cmp.Or(err, errors.New("a row is no array"))
	}
	var cells []grid.Cell
	for decoder.PeekKind() != ']' {
		cell, err := decodeCell(decoder)
		if err != nil {
			return err
		}
		cells = append(cells, cell)
	}
	r.cells = grid.NewRow(cells...)
	_, err := decoder.ReadToken()
	return err
}

func decodeCell(decoder *jsontext.Decoder) (grid.Cell, error) {
	if decoder.PeekKind() == '{' {
		var stored storedCell
		err := json.UnmarshalDecode(decoder, &stored)
		return stored.cell(), err
	}
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '"':
		return grid.TextCell(token.String()), nil
	case 't', 'f':
		return grid.BoolCell(token.Bool()), nil
	case '0':
		number, err := token.Float()
		return grid.NumberCell(number), err
	default:
		return grid.Cell{}, err
	}
}

func (s storedCell) cell() grid.Cell {
	cell := grid.Cell{
		Text: s.Shown, Formula: s.Formula, Format: grid.Format{Type: s.Format, Pattern: s.Pattern},
		Link: s.Link, Spilled: s.Spilled, Noted: s.Noted,
	}
	switch {
	case s.Text != nil:
		cell.Kind, cell.Text = grid.Text, *s.Text
	case s.Error != nil:
		cell.Kind, cell.Text = grid.Error, *s.Error
	case s.Bool != nil:
		cell.Kind, cell.Number = grid.Bool, grid.BoolCell(*s.Bool).Number
	case s.Date != nil:
		cell.Kind, cell.Number, cell.Format = grid.Number, *s.Date, dateFormat
	case s.DateTime != nil:
		cell.Kind, cell.Number, cell.Format = grid.Number, *s.DateTime, dateTimeFormat
	case s.Number != nil:
		cell.Kind, cell.Number = grid.Number, *s.Number
	}
	return cell
}
