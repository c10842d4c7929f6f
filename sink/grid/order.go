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

	// Drags, if there are any, bring the order about in place of a sort. References then follow their rows.
	Drags []RowDrag
}

// RowDrag takes a row to stand above another. Both go by their numbers before any drag.
type RowDrag struct{ Row, Above int }

// Dragging returns the order that some drags make, one after the other.
func Dragging(drags []RowDrag) *Order {
	top, bottom := End, 0
	arriving, isLeaving := map[int][]int{}, map[int]bool{}
	for _, drag := range drags {
		top, bottom = min(top, drag.Row, drag.Above), max(bottom, drag.Row+1, drag.Above)
		arriving[drag.Above], isLeaving[drag.Row] = append(arriving[drag.Above], drag.Row), true
	}
	order := &Order{Top: top, Drags: drags}
	for row := top; row <= bottom; row++ {
		for _, from := range arriving[row] {
			order.From = append(order.From, from-top)
		}
		if row < bottom && !isLeaving[row] {
			order.From = append(order.From, row-top)
		}
	}
	return order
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
	back := Order{Top: o.Top, From: make([]int, len(o.From))}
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
