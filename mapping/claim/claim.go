// Package claim is what a sync remembers in a tab's hidden metadata, and keeps that within its budget.
//
// After a mirror of the columns id and v, the tab holds:
//
//	{"tab_id":7,"sync":"main","tab":"Data","headers":["TJRIXg","pWFFJw"],"version":3,"identifier":["pWFFJw"],
//	 "base":{"of":"1ne0abv","own":"list:…"},"values":{"of":"wq3zl1","sum":…,"paired":…,"pairs":"list:…"}}
//
// Digests stand for headers and identifiers, since metadata is scarce. Read gives a tab's claims, an Update
// returns the changes that keep them true, and CheckRoom says whether they fit.
// A nil *Claim is that of a sync's first run, and can be asked every question.
package claim

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"sheetsync/mapping"
	"sheetsync/mapping/base"
	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// Version is that of a claim which this release has made. A claim of version 1 has no number.
const Version = 3

// Claim is what one sync remembers in one tab. Its JSON is a stored format.
type Claim struct {
	Sync    string             `json:"sync"`
	Tab     string             `json:"tab"`               // the name that the sync asked for
	Headers []string           `json:"headers"`           // of the columns that it writes, ascending
	Formats map[string]Pattern `json:"formats,omitempty"` // by header

	// Version 1 has none of the rest.
	Version    int      `json:"version,omitzero"`
	Identifier []string `json:"identifier,omitempty"` // the headers that other syncs may share
	Former     []string `json:"former,omitempty"`     // the headers that it once wrote
	Fields     string   `json:"fields,omitempty"`     // stands for the fields that the file lists
	StartRow   int      `json:"start_row,omitzero"`   // from where its header is looked for
	OnlyAdds   bool     `json:"only_adds,omitzero"`

	Written int      `json:"rows,omitzero"`     // how many rows it wrote, if it goes by place
	Records []string `json:"records,omitempty"` // only in version 2: records that do not look like any
	Total   string   `json:"total,omitempty"`   // the label of a typed total, which soon stops adding up
	Second  string   `json:"second,omitempty"`  // the label of a second table's header

	Target string `json:"target,omitempty"`
	Builds
	Notes  []string `json:"notes,omitempty"`  // the notes that it has put on headers
	Paused string   `json:"paused,omitempty"` // the undo since which the sync may not write

	Widths  map[string]int `json:"widths,omitempty"`  // by header, the widths that it has set
	Pivoted []string       `json:"pivoted,omitempty"` // the headers, former ones too, that are values of a pivot
	Series  string         `json:"series,omitempty"`  // only in version 2: stands for the spelling of a split's names
	Part    string         `json:"part,omitempty"`    // the value of the split that the tab is for

	// Reformats says that some cells have their values, and may yet lack their formats.
	Reformats bool `json:"reformats,omitzero"`

	Inputs   map[string]string `json:"inputs,omitempty"`    // by header, the validation that it has set
	Filled   []string          `json:"filled,omitempty"`    // only in version 2: the inputs that the tab decides
	KeyTypes []mapping.Type    `json:"key_types,omitempty"` // of the identifier's parts, as the query has them

	// Only version 3 has these.
	Formulas map[string]Formula `json:"formulas,omitempty"` // by header, while too few records are left to show them
	Names    map[string]string  `json:"names,omitempty"`    // by the name of each input, its header
	Shown    *Shown             `json:"shown,omitempty"`
	Stuck    []string           `json:"stuck,omitempty"` // the formulas that have not followed the rows

	// HasSpareRow says that the blank row under the header is the sync's, for ranges to hold on to.
	HasSpareRow bool `json:"spare_row,omitzero"`
	// HasEdits says that a run has left something in a synced cell that people had typed, so the base has that too.
	HasEdits bool `json:"edits,omitzero"`
	// PausesAll says that the pause is that of every part of the split, since records move between them.
	PausesAll bool `json:"pauses_all,omitzero"`

	Above    int       `json:"above,omitzero"`     // how many rows above its header have the identifier's name too
	Doubles  int       `json:"doubles,omitzero"`   // how many of its headers stand in a second column
	Unfilled []string  `json:"unfilled,omitempty"` // the headers for which the query has only ever had NULL
	Sections *Sections `json:"sections,omitempty"`

	// Opened has the blank columns that a run has inserted, and has yet to fill: how many, by the first.
	Opened map[int]int `json:"opened,omitempty"`

	Accepted []string `json:"accepted,omitempty"` // the excluded headers whose old values may stay
	Edition  *Edition `json:"edition,omitzero"`   // of a part

	LastRun

	// The base. The rows may stand in the claim of another sync of the same table.
	Rows   *base.Rows   `json:"base,omitempty"`
	Values *base.Values `json:"values,omitempty"`
}

// Edition stands for the vars in a name, however that is spelt. It tells a split's tabs or files from its others.
type Edition struct {
	Vars   string `json:"vars,omitempty"`   // how many are no dates, a colon, and a digest of their values
	Period string `json:"period,omitempty"` // the first day that the name is for, a slash, and a digest of them all
}

// LastRun is what the next run is judged by, and goes on from. An undo puts back that of the run before.
type LastRun struct {
	Query    string   `json:"query,omitempty"` // as in an Origin
	Vars     string   `json:"vars,omitempty"`
	Sparse   []string `json:"sparse,omitempty"`  // the headers that it or an earlier one left under a fifth filled
	Returned int      `json:"returned,omitzero"` // its records, in a snapshot that keeps others too
	Found    int      `json:"found,omitzero"`    // the records before it, while it has yet to remove the old ones
	Append   *Append  `json:"append,omitempty"`
	// IsCopy says that there has been none, and that the rows are a template's. Only an undo stores that.
	IsCopy bool `json:"copy,omitzero"`
}

// None is the last run of a sync that has had none. Its query is like no other.
var None = LastRun{Query: "none"}

// Append is how far a run has come that adds rows without an identifier.
type Append struct {
	Run    string `json:"run"`    // that began it
	Result string `json:"result"` // stands for all of its records
	Total  int    `json:"total"`
	Added  int    `json:"added"`          // the first so many
	Last   string `json:"last,omitempty"` // stands for the last row added, which may look like a total of those above
}

// RowDigest stands for the cells of a record.
func RowDigest(cells []grid.Cell) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = base.Spell(cell)
	}
	return Digest(strings.Join(texts, "\x1f"))
}

// Sections say which records belong in which section.
type Sections struct {
	By     string            `json:"by"`     // the column's header
	Values map[string]string `json:"values"` // by the words of the rows around each section
}

// Formula is the formula of one of people's columns, as it reads in one cell.
type Formula struct {
	At   grid.Area `json:"at"`
	Text string    `json:"text"`
}

// Digest stands for a text in a claim.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:6]
}

// HeaderDigest stands for a header.
func HeaderDigest(header string) string { return Digest(fold.Header(header)) }

// FieldsDigest stands for the fields that the file lists, and changes when the file lists others.
func FieldsDigest(selection mapping.Selection) string {
	var listed []string
	for _, f := range selection.Fields {
		listed = append(listed, fold.Header(f.Header))
	}
	if listed == nil {
		return ""
	}
	slices.Sort(listed)
	return Digest(fmt.Sprint(selection.AllColumns, listed))
}

// Holds reports whether the claim's sync writes the column with this digest.
func (c *Claim) Holds(header string) bool { return c != nil && slices.Contains(c.Headers, header) }

// EverHeld reports whether the sync writes that column, or once did.
func (c *Claim) EverHeld(header string) bool {
	return c.Holds(header) || c != nil && slices.Contains(c.Former, header)
}

// WasSparse reports whether a run has left the column with this digest nearly empty.
func (c *Claim) WasSparse(header string) bool { return c != nil && slices.Contains(c.Sparse, header) }

// OwnHeaders returns the claim's headers, apart from those of its identifier, which syncs share.
func (c *Claim) OwnHeaders() []string {
	isShared := func(header string) bool { return slices.Contains(c.Identifier, header) }
	return slices.DeleteFunc(slices.Clone(c.Headers), isShared)
}

// Pattern tells the formats that a field's configuration put on cells from those that people set.
type Pattern struct {
	Now    string   `json:"now,omitempty"`
	Former []string `json:"former,omitempty"` // in which "" stands for the stock formats
}

// Then returns the pattern of a field whose format is now another.
func (p Pattern) Then(now string) Pattern {
	const remembered = 3
	if p.Now == now {
		return p
	}
	former := slices.DeleteFunc(append([]string{p.Now}, p.Former...), func(old string) bool { return old == now })
	return Pattern{Now: now, Former: former[:min(len(former), remembered)]}
}

// HasNote reports whether a note is one that the sync has put on a header.
func (c *Claim) HasNote(note string) bool { return c != nil && slices.Contains(c.Notes, Digest(note)) }
