package grid

import (
	"slices"
	"strings"
)

// Style is how a cell looks, apart from its number format. The zero Style is plain.
// It has a line for each property that is set, such as textFormat.bold=true, so that styles can be compared.
type Style string

// NewStyle returns the style with some properties, each as a name, a =, and its value in JSON.
func NewStyle(properties []string) Style {
	return Style(strings.Join(slices.Sorted(slices.Values(properties)), "\n"))
}

// Properties is the reverse of NewStyle.
func (s Style) Properties() []string {
	return strings.FieldsFunc(string(s), func(r rune) bool { return r == '\n' })
}
