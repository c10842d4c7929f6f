package grid

import "slices"

// View is what one read has seen of some areas of a tab.
type View []Block

// Block is the content of one area.
type Block struct {
	Top, Left int
	Rows      []Row
	Extras    map[Address]Extra // by their places in the block
}

// Extras returns those of all the blocks.
func (v View) Extras() map[Address]Extra {
	extras := map[Address]Extra{}
	for _, block := range v {
		for at, extra := range block.Extras {
			extras[Address{block.Top + at.Row, block.Left + at.Column}] = extra
		}
	}
	return extras
}

// Cells returns what v has seen of a row, padded with blanks to at least width cells.
func (v View) Cells(row int, buffer []Cell, width int) []Cell {
	cells := Row{}.Cells(buffer, width)
	for _, block := range v {
		cells = block.overlay(cells, row)
	}
	return cells
}

// WithNote returns v with one cell marked as noted.
func (v View) WithNote(at Address) View {
	cell := v.Cells(at.Row, nil, at.Column+1)[at.Column]
	cell.Noted = true
	return append(v, Block{Top: at.Row, Left: at.Column, Rows: []Row{NewRow(cell)}})
}

// Bottom is the row under the last that v has anything of.
func (v View) Bottom() (bottom int) {
	for _, block := range v {
		bottom = max(bottom, block.Top+len(block.Rows))
	}
	return bottom
}

func (v View) hasRow(row int) bool {
	return slices.ContainsFunc(v, func(b Block) bool { return row >= b.Top && row < b.Top+len(b.Rows) })
}

func (b Block) overlay(cells []Cell, row int) []Cell {
	if row < b.Top || row >= b.Top+len(b.Rows) {
		return cells
	}
	for rest, column := unpacker(b.Rows[row-b.Top].packed), b.Left; rest != ""; column++ {
		for len(cells) <= column {
			cells = append(cells, Cell{})
		}
		cells[column] = Cell{}
		rest.cell(&cells[column])
	}
	return cells
}
