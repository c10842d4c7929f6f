package grid

// Control is how Sheets helps people to fill in a cell. The zero Control is none.
type Control struct {
	Kind    ControlKind
	Choices []string // of a dropdown
}

// ControlKind is spelt as the Sheets API has its conditions.
type ControlKind string

// The kinds of control.
const (
	Dropdown   ControlKind = "ONE_OF_LIST"
	Checkbox   ControlKind = "BOOLEAN"
	DatePicker ControlKind = "DATE_IS_VALID"
)

// Rule gives some cells a control, in place of any that they have.
type Rule struct {
	Area    Area
	Control Control
}

// Warning is a range that Sheets warns people not to edit. One that is yet to be made has no ID.
type Warning struct {
	ID    int64
	Label string
	Area  Area
}
