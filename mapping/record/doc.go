// Package record turns a query's result into records, and holds the one definition of a key.
//
// A Builder takes the result, and gives a Set. With the identifier id:
//
//	result                 set
//	name  id    seats      key   id  name  seats
//	Acme  " 7"  10         7     7   Acme  12       the last row of an identifier wins
//	Bolt  9     20         9     9   Bolt  20
//	Acme  7     12
//	Core        5          rejected: its identifier is empty
//
// A Field is a column that the sync writes; those of the identifier come first. A Pivoter or a Splitter takes
// a whole result ahead of the Builder, and Candidates proposes an identifier for one.
package record
