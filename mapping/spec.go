// Package mapping turns a query's rows into records, and compares them with a tab to make a plan.
// It does no I/O.
//
// A field is a column that the sync writes. A record is a row with an identifier, in the query
// or in the tab. The table is the header and the records under it. Whatever else stands in
// the tab (titles, other columns, a footer) is people's.
package mapping

import (
	"fmt"
	"strconv"
	"strings"

	"sheetsync/sink/grid"
)

// Mode is a way of writing a tab.
type Mode string

// The modes.
const (
	Update    Mode = "update"
	Upsert    Mode = "upsert"
	Add       Mode = "add"
	Mirror    Mode = "mirror"
	Append    Mode = "append"
	Overwrite Mode = "overwrite"
)

// Choices lists the modes.
func (Mode) Choices() []string {
	return []string{"update", "upsert", "add", "mirror", "append", "overwrite"}
}

// HasIdentifier reports whether the mode matches rows by identifier.
func (m Mode) HasIdentifier() bool { return m != Append && m != Overwrite }

// OnlyAdds reports whether the mode leaves every row that is in the tab as it is.
func (m Mode) OnlyAdds() bool { return m == Add || m == Append }

// Type is what a field's values are converted to. The zero Type keeps the warehouse's.
type Type string

// The types.
const (
	Text     Type = "text"
	Number   Type = "number"
	Date     Type = "date"
	DateTime Type = "datetime"
	Boolean  Type = "boolean"
	Formula  Type = "formula"
)

// Choices lists the types.
func (Type) Choices() []string {
	return []string{"text", "number", "date", "datetime", "boolean", "formula"}
}

// Field maps a column of the query to a header.
type Field struct {
	Header string
	From   string
	Format string // a Sheets number pattern
	Type   Type
}

// Spec says how one sync writes its tab.
type Spec struct {
	Name       string
	Tab        string
	Mode       Mode
	Identifier []string
	Fields     []Field // none means every column, under its own name

	Start        grid.Address
	NoHeader     bool
	AsListed     bool // keep the fields in their order
	LastWins     bool // rows that share an identifier are expected
	IgnoreCase   bool
	ClearMissing bool
	ParseText    bool
	MaxDelete    Limit
	Adopt        bool // accept the tab's headers as they are
}

// Limit is a count of rows, or a share of them.
type Limit struct {
	Amount  float64
	Percent bool
}

// DefaultLimit keeps an empty or broken source from wiping its target.
var DefaultLimit = Limit{Amount: 50, Percent: true}

// UnmarshalText reads 100 or 25%.
func (l *Limit) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(string(text), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	isShare, isCount := percent && amount <= 100, !percent && amount == float64(int64(amount))
	if err != nil || amount < 0 || !isShare && !isCount {
		return fmt.Errorf("%q is neither a count of rows, such as 100, nor a share, such as 25%%", text)
	}
	*l = Limit{amount, percent}
	return nil
}

func (l Limit) String() string {
	amount := strconv.FormatFloat(l.Amount, 'f', -1, 64)
	if l.Percent {
		return amount + "%"
	}
	return amount
}

// Check fails if removing that many of a total of rows is more than l allows.
func (l Limit) Check(removed, total int) error {
	allowed := l.Amount
	if l.Percent {
		allowed *= float64(total) / 100
	}
	if float64(removed) <= allowed {
		return nil
	}
	return fmt.Errorf("this run would remove %d of %d rows, which is more than max_delete (%s), so nothing was changed; "+
		"check the source, and raise max_delete if the rows are meant to go", removed, total, l)
}
