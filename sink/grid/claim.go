package grid

import (
	"crypto/sha256"
	"encoding/base64"
)

// ClaimVersion is the version of the claims that this release writes. Version 1 has no number.
const ClaimVersion = 2

// Claim is what a sync remembers in a tab's hidden metadata. Its JSON is a stored format.
// Digests stand for headers and identifiers, since metadata is scarce.
type Claim struct {
	Sync    string             `json:"sync"`
	Tab     string             `json:"tab"`               // the name that the sync asked for
	Headers []string           `json:"headers"`           // of the columns that it writes, ascending
	Formats map[string]Pattern `json:"formats,omitempty"` // by header

	// Version 1 has none of the rest.
	Version    int               `json:"version,omitempty"`
	Identifier []string          `json:"identifier,omitempty"` // those of the headers that are shared
	Former     []string          `json:"former,omitempty"`     // the headers that it once wrote
	Fields     string            `json:"fields,omitempty"`     // stands for the fields that the file lists
	StartRow   int               `json:"start_row,omitempty"`  // from where its header is looked for
	OnlyAdds   bool              `json:"only_adds,omitempty"`
	Rows       int               `json:"rows,omitempty"`    // how many it wrote, if it goes by place
	Records    []string          `json:"records,omitempty"` // the labels of records that do not look like any
	Total      string            `json:"total,omitempty"`   // the label of a typed total, which soon stops adding up
	Second     string            `json:"second,omitempty"`  // the label of a second table's header
	Target     string            `json:"target,omitempty"`
	Builds     map[string]string `json:"builds,omitempty"` // the schema of each dbt model that it reads
	Notes      []string          `json:"notes,omitempty"`  // those that it has put on headers
	Paused     string            `json:"paused,omitempty"` // the undo since which the sync may not write
	Widths     map[string]int    `json:"widths,omitempty"` // by header, those that it has set
	// the headers, former ones too, that are values of a pivot
	Pivoted []string `json:"pivoted,omitempty"`
	Series  string   `json:"series,omitempty"` // stands for the names that the parts of a split share
	Part    string   `json:"part,omitempty"`   // the value of the split that the tab is for
	// some cells have their values, and may yet lack their formats
	Reformats bool `json:"reformats,omitempty"`

	Inputs map[string]string `json:"inputs,omitempty"` // by header, the control that it has set
	// the inputs in which a blank cell is one that has been emptied
	Filled   []string `json:"filled,omitempty"`
	KeyTypes []string `json:"key_types,omitempty"` // of the identifier's parts, as the query has them
}

// Pattern tells the formats that a field's configuration put on cells from those that people set.
type Pattern struct {
	Now    string   `json:"now,omitempty"`
	Former []string `json:"former,omitempty"`
}

// Digest stands for a text in a claim.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:6]
}
