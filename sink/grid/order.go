package grid

import (
	"cmp"
	"slices"
	"strings"
)

// Order rearranges some neighbouring rows.
type Order struct {
	Top  int
	From []int // for each row from the top on, the one that comes to stand there, counted from the top too
}

// Rows returns those that it rearranges.
func (o Order) Rows() Area { return WholeRows(o.Top, o.Top+len(o.From)) }

// Moves counts the rows that change their place.
func (o Order) Moves() (moves int) {
	for to, from := range o.From {
		if to != from {
			moves++
		}
	}
	return moves
}

// Reverse returns the order that takes o back.
func (o Order) Reverse() Order {
	back := Order{o.Top, make([]int, len(o.From))}
	for to, from := range o.From {
		back.From[from] = to
	}
	return back
}

// Shift returns where each row stands afterwards.
func (o Order) Shift() func(row int) int {
	to := o.Reverse().From
	return func(row int) int {
		if row < o.Top || row >= o.Top+len(to) {
			return row
		}
		return o.Top + to[row-o.Top]
	}
}

// Compare orders two filled cells as a sort in Sheets does: numbers, then text in any letter case, then booleans.
func Compare(a, b Cell) int {
	rank := func(cell Cell) int { return slices.Index([]Kind{Number, Text, Bool}, cell.Kind) }
	if a.Kind == Text && b.Kind == Text {
		return strings.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text))
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Number, b.Number))
}
