// Package table finds where a sync's records stand in a tab. It is the one answer to whose a cell is.
//
// It works in two stages, so that nothing is handed out half built. FindHeader needs only the fields and the top of
// the tab. Bind adds the records: it gives new fields their columns, matches the rows, and labels them.
//
//	    A       B      C      D       E
//	1   Sales
//	2   id      seats  tier   Status  Notes     the header
//	3   9       20     gold   won     call      the query's record 1
//	4   4       3      gold                     a record that has left the query
//	5   Total   =SUM(B3:B4)
//
// With the fields id and seats, the input Status, and a claim that once had tier, Table.Owner says Sync for A3 and B3,
// Former for C3, Input for D3, People for E3, and Surroundings for A1 and B5.
//
// Remember returns the claim that a tab should hold for its table.
package table
