package grid

import "slices"

// Snapshot is a tab's content at one moment. Rows past the end of Rows are blank.
type Snapshot struct {
	Rows []Row
	Size Size
}

// Row returns one row, which is blank if it lies outside the content.
func (s *Snapshot) Row(row int) Row {
	if row < 0 || row >= len(s.Rows) {
		return Row{}
	}
	return s.Rows[row]
}

// Width is the number of columns up to the last that holds anything.
func (s *Snapshot) Width() int {
	width := 0
	for _, row := range s.Rows {
		width = max(width, row.Width())
	}
	return width
}

// Clone returns a snapshot that can change without changing s.
func (s *Snapshot) Clone() *Snapshot { return &Snapshot{slices.Clone(s.Rows), s.Size} }

// Merge lays what a read has seen over s.
func (s *Snapshot) Merge(view View) {
	var cells []Cell
	for _, block := range view {
		s.extend(block.Top + len(block.Rows))
		for i, row := range block.Rows {
			if known := s.Rows[block.Top+i]; known != (Row{}) || block.Left > 0 {
				cells = block.overlay(known.Cells(cells, 0), block.Top+i)
				row = NewRow(cells...)
			}
			s.Rows[block.Top+i] = row
		}
	}
}

// Apply changes s as sending the batch changes the tab.
func (s *Snapshot) Apply(batch Plan) { s.replay(batch.Changes) }

// Revert takes back the batch that was applied last.
func (s *Snapshot) Revert(batch Plan) {
	opposites := make([]Change, 0, len(batch.Changes))
	for _, change := range slices.Backward(batch.Changes) {
		change.Old, change.New = change.New, change.Old
		switch change.Op {
		case Insert:
			change.Op = Delete
		case Delete:
			change.Op = Insert
		default:
		}
		opposites = append(opposites, change)
	}
	s.replay(opposites)
}

func (s *Snapshot) replay(changes []Change) {
	for len(changes) > 0 {
		first := changes[0]
		same := 1
		for same < len(changes) && changes[same].Op == first.Op {
			same++
		}
		switch first.Op {
		case Insert:
			s.insert(changes[:same])
		case Delete:
			s.delete(changes[:same])
		default:
			for _, change := range changes[:same] {
				s.extend(change.Row + 1)
				s.Rows[change.Row] = change.New
			}
		}
		changes = changes[same:]
	}
}

// insert takes changes in ascending order, and moves each later row once.
func (s *Snapshot) insert(changes []Change) {
	first := changes[0].Row
	s.extend(changes[len(changes)-1].Row + 1 - len(changes))
	below := slices.Clone(s.Rows[first:])
	s.Rows = s.Rows[:first]
	for _, change := range changes {
		gap := change.Row - len(s.Rows)
		s.Rows = append(append(s.Rows, below[:gap]...), change.New)
		below = below[gap:]
	}
	s.Rows = append(s.Rows, below...)
	s.Size.Rows += len(changes)
}

// delete takes changes in descending order, and moves each later row once.
func (s *Snapshot) delete(changes []Change) {
	s.extend(changes[0].Row + 1)
	next := changes[len(changes)-1].Row
	kept := s.Rows[:next]
	for _, change := range slices.Backward(changes) {
		kept = append(kept, s.Rows[next:change.Row]...)
		next = change.Row + 1
	}
	s.Rows = append(kept, s.Rows[next:]...)
	s.Size.Rows -= len(changes)
}

func (s *Snapshot) extend(rows int) {
	if missing := rows - len(s.Rows); missing > 0 {
		s.Rows = append(s.Rows, make([]Row, missing)...)
	}
}

// View is what one read has seen of some areas of a tab.
type View []Block

// Block is the content of one area.
type Block struct {
	Top, Left int
	Rows      []Row
}

// Cells returns what v has seen of a row, padded with blanks to at least width cells.
func (v View) Cells(row int, buffer []Cell, width int) []Cell {
	cells := Row{}.Cells(buffer, width)
	for _, block := range v {
		cells = block.overlay(cells, row)
	}
	return cells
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
