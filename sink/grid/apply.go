package grid

import "slices"

// Apply changes s as sending the batch changes the tab. Of the columns that the batch inserts or deletes,
// only the header shows anything.
func (s *Snapshot) Apply(batch Plan) {
	if batch.Order != nil {
		s.reorder(*batch.Order)
	}
	for _, gap := range batch.Gaps {
		if header := s.Row(batch.Header); gap.Cuts > 0 {
			cells := header.Cells(nil, gap.At+gap.Cuts)
			s.Rows[batch.Header] = NewRow(slices.Replace(cells, gap.At, gap.At+gap.Cuts, make([]Cell, gap.Count)...)...)
		}
	}
	s.replay(batch.Changes)
	s.followRows(batch)
	for _, note := range batch.Notes {
		s.SetNote(note)
	}
}

func (s *Snapshot) reorder(order Order) {
	s.extend(order.Rows().Bottom)
	unsorted := slices.Clone(s.Rows[order.Top:order.Rows().Bottom])
	for to, from := range order.From {
		s.Rows[order.Top+to] = unsorted[from]
	}
}

// followRows moves what is not in the rows themselves, as a batch inserts and deletes some.
// It replaces the merges, protections, Tables and extras, which other snapshots may share.
func (s *Snapshot) followRows(batch Plan) {
	if batch.Count(Insert)+batch.Count(Delete) == 0 {
		return
	}
	shift, deleted := batch.Shift(), map[int]bool{}
	for _, change := range batch.Only(Delete) {
		deleted[change.Row] = true
	}
	follow := func(a Area) Area {
		if last := a.Bottom - 1; a.Bottom != End && deleted[last] {
			a.Bottom = shift(last)
		} else if a.Bottom != End {
			a.Bottom = shift(last) + 1
		}
		a.Top = shift(a.Top)
		return a
	}
	s.Properties = s.withAreas(follow)
	if area, mustResize := batch.TableAfter(); mustResize {
		s.resizeTable(batch.Table.ID, area)
	}
	extras := make(map[Address]Extra, len(s.Extras))
	for at, extra := range s.Extras {
		if !deleted[at.Row] {
			extras[Address{shift(at.Row), at.Column}] = extra
		}
	}
	s.Extras = extras
}

// Revert takes back from the rows the changes that were applied last.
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
	if batch.Order != nil {
		s.reorder(batch.Order.Reverse())
	}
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
		case Stretch:
			for _, change := range changes[:same] {
				column := change.Values[0]
				s.extend(change.Row + 1)
				s.Rows[change.Row] = s.Rows[change.Row].With(column, change.New.At(column))
			}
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
