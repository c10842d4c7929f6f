package base

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// How a digest is made is a stored format. It depends neither on a query nor on a format, so that a tab gives the same
// whichever sync reads it, and also as plain values.

// Digest stands for some cells. It has 48 bits.
type Digest uint64

const (
	// None is the digest of no cells, and the key of a row that lacks a part of its identifier.
	None Digest = 0

	digestBytes        = 6
	mask        Digest = 1<<(8*digestBytes) - 1
)

// Row is the digests of one row. Without an identifier, its key stands for its values, and it has no others.
type Row struct{ Key, Values Digest }

// Pair stands for a row's values under its key. A row without values has none.
func (r Row) Pair() Digest {
	if r.Values == None {
		return None
	}
	return Digest(mix(uint64(r.Key), uint64(r.Values))) & mask
}

// Column is one of the columns that digests are of.
type Column struct {
	Index int
	salt  uint64
}

// ColumnOf returns a column that is known by a name, such as its header's digest, wherever it stands.
func ColumnOf(index int, name string) Column { return Column{index, xxhash.Sum64String(name)} }

// Columns give the same digests in any order.
type Columns []Column

// Name is the same for the same columns.
func (all Columns) Name() string {
	var sum uint64
	for _, column := range all {
		sum += column.salt
	}
	return strconv.FormatUint(sum>>32, 36)
}

// Indexes returns where the columns stand.
func (all Columns) Indexes() (indexes []int) {
	for _, column := range all {
		indexes = append(indexes, column.Index)
	}
	return indexes
}

// Digester makes the digests of a table's rows.
type Digester struct{ Key, Values Columns }

// IsKeyed reports whether the rows have an identifier.
func (d Digester) IsKeyed() bool { return d.Key != nil }

// Name is that of the columns which make the keys.
func (d Digester) Name() string {
	if d.IsKeyed() {
		return d.Key.Name()
	}
	return "all " + d.Values.Name()
}

// Of returns the digests of a row's cells.
func (d Digester) Of(cells []grid.Cell) Row {
	var key, values uint64
	for _, column := range d.Values {
		if column.Index < len(cells) {
			values += valueOf(&cells[column.Index], column.salt)
		}
	}
	if !d.IsKeyed() {
		return Row{Key: Digest(values) & mask}
	}
	for _, column := range d.Key {
		text := ""
		if column.Index < len(cells) {
			text = Spell(cells[column.Index])
		}
		if text == "" {
			key = 0
			break
		}
		key += mix(column.salt, xxhash.Sum64String(text))
	}
	return Row{Digest(key) & mask, Digest(values) & mask}
}

// Spell returns a cell's value as it is compared: 7 is "7", whatever its format or type, and text is as it looks.
func Spell(cell grid.Cell) string {
	cell.Format = grid.Format{}
	return fold.Trim(fold.Visible(grid.WithoutControls(cell.String())))
}

// valueOf is the same for all formulas, since Sheets rewrites those, and for what a plain read takes for one.
func valueOf(cell *grid.Cell, salt uint64) uint64 {
	switch {
	case cell.Formula != "" || cell.Kind == grid.Text && strings.HasPrefix(cell.Text, "="):
		return mix(salt, 1)
	case cell.Spilled || cell.Kind == grid.Error:
		return 0
	case cell.Kind == grid.Number:
		return mix(salt+1, math.Float64bits(grid.Round(cell.Number)))
	case cell.Kind == grid.Bool:
		return mix(salt+2, uint64(cell.Number))
	}
	if text := grid.WithoutControls(cell.Text); text != "" {
		return mix(salt, xxhash.Sum64String(text))
	}
	return 0
}

func mix(a, b uint64) uint64 {
	var both [16]byte
	binary.LittleEndian.PutUint64(both[:], a)
	binary.LittleEndian.PutUint64(both[8:], b)
	return xxhash.Sum64(both[:])
}
