package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"math"

	"sheetsync/mapping"
	"sheetsync/mapping/record"
	"sheetsync/sink/grid"
)

// An entry of version 1 is gob. It has the constants and the packed rows that the code had then, which this file keeps.

type entryV1 struct {
	Round    int
	Mode     storedMode
	Start    struct{ Row, Column int }
	NoHeader bool
	Header   int
	Headers  []string
	Columns  []int
	Parts    int
	Edits    []editV1
	Slots    int
	Earlier  []rowV1
}

type editV1 struct {
	Op             uint8
	Row, Slot      int
	Old, New       rowV1
	Written        []int
	Above, Heading string
}

var (
	opsV1     = map[uint8]grid.Op{0: grid.Head, 1: grid.Update, 2: grid.Clear, 3: grid.Insert, 5: grid.Delete}
	kindsV1   = map[byte]grid.Kind{0: grid.Empty, 1: grid.Text, 2: grid.Number, 3: grid.Bool, 4: grid.Error}
	formatsV1 = map[byte]grid.Format{1: dateFormat, 2: dateTimeFormat, 3: {Type: "TIME", Pattern: "hh:mm:ss"}}
)

func decodeV1(encoded []byte) (Entry, error) {
	var old entryV1
	err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&old)
	e := Entry{
		Round: old.Round, Mode: mapping.Mode(old.Mode), Start: old.Start, NoHeader: old.NoHeader,
		Header: old.Header, Headers: old.Headers, Columns: old.Columns, Parts: old.Parts, Slots: old.Slots,
		Earlier: mapped(old.Earlier, func(row rowV1) grid.Row { return row.cells }),
	}
	e.Edits = mapped(old.Edits, func(edit editV1) Edit {
		anchors := Anchors{record.Key(edit.Above), edit.Heading, Uncounted}
		return Edit{opsV1[edit.Op], edit.Row, edit.Slot, edit.Old.cells, edit.New.cells, edit.Written, anchors, nil}
	})
	return e, err
}

// rowV1 is a packed row. Each cell is a tag, followed by the parts that the tag announces.
type rowV1 struct{ cells grid.Row }

const (
	kindBitsV1   = 0b111
	hasTextV1    = 1 << 3
	hasFormulaV1 = 1 << 4
	hasFormatV1  = 1 << 5
	isSpilledV1  = 1 << 6
	isNotedV1    = 1 << 7

	linkMarkV1 = 0xff // comes before a link, which stands at the start of a cell's format
)

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (r *rowV1) UnmarshalBinary(packed []byte) error {
	var cells []grid.Cell
	rest := &packedV1{bytes: packed}
	for len(rest.bytes) > 0 {
		cells = append(cells, rest.cell())
	}
	if rest.isCutShort {
		return io.ErrUnexpectedEOF
	}
	r.cells = grid.NewRow(cells...)
	return nil
}

// packedV1 is what is left of a packed row.
type packedV1 struct {
	bytes      []byte
	isCutShort bool
}

func (p *packedV1) cell() grid.Cell {
	tag := p.take(1)[0]
	cell := grid.Cell{Kind: kindsV1[tag&kindBitsV1], Spilled: tag&isSpilledV1 != 0, Noted: tag&isNotedV1 != 0}
	if cell.Kind == grid.Number || cell.Kind == grid.Bool {
		cell.Number = math.Float64frombits(binary.LittleEndian.Uint64(p.take(8)))
	}
	if tag&hasTextV1 != 0 {
		cell.Text = p.text()
	}
	if tag&hasFormulaV1 != 0 {
		cell.Formula = p.text()
	}
	if tag&hasFormatV1 == 0 {
		return cell
	}
	stock := p.take(1)[0]
	if stock == linkMarkV1 {
		cell.Link = p.text()
		stock = p.take(1)[0]
	}
	if cell.Format = formatsV1[stock]; stock == 0 {
		cell.Format = grid.Format{Type: p.text(), Pattern: p.text()}
	}
	return cell
}

func (p *packedV1) text() string {
	length, size := binary.Uvarint(p.bytes)
	p.take(max(1, size))
	return string(p.take(int(min(length, uint64(len(p.bytes)+1)))))
}

// take returns so many bytes, which are zeros if the row has too few.
func (p *packedV1) take(n int) []byte {
	if n > len(p.bytes) {
		p.bytes, p.isCutShort = nil, true
		return make([]byte, n)
	}
	taken := p.bytes[:n]
	p.bytes = p.bytes[n:]
	return taken
}
