package sheetsim

import (
	"regexp"
	"slices"
	"strings"
)

var (
	commaLanguages = []string{"de", "es", "fr", "it", "nl", "pt"}

	formulaPart = regexp.MustCompile(`"[^"]*"|'[^']*'|[A-Za-z$_][\w$.]*|[0-9]+(?:[.,][0-9]+)?|.`)
	tableColumn = regexp.MustCompile(`^[^"]*\w\[`)
)

const brokenFormula = "=#ERROR!"

// storedFormula returns what Google makes of a formula that it is sent. It reads it in the
// spreadsheet's locale, and cannot read a Table's column. Between arguments, ; works everywhere.
func (b *batch) storedFormula(formula string) string {
	language, _, _ := strings.Cut(b.Locale, "_")
	if tableColumn.MatchString(formula) {
		return brokenFormula
	}
	if !slices.Contains(commaLanguages, language) {
		return formula
	}
	parts := formulaPart.FindAllString(formula, -1)
	for i, part := range parts {
		switch isNumber := part[0] >= '0' && part[0] <= '9'; {
		case part == "," || isNumber && strings.Contains(part, "."):
			return brokenFormula
		case b.server.RespellsInUS && (isNumber || part == ";"):
			parts[i] = strings.NewReplacer(",", ".", ";", ",").Replace(part)
		}
	}
	return strings.Join(parts, "")
}
