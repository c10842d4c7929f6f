package ingest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// Naming is how headers become the names of columns. The zero Naming makes SQL names.
type Naming struct {
	AsIs           bool
	SplitNumbers   bool // q_3 for Q3
	LeadingNumbers bool // 50th for 50th, and not _50th
}

// The Latin letters that no Unicode form takes apart.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ",
	"th", "ı", "i")

// Name returns the name for a header, or "" if it has no letter or digit.
func (n Naming) Name(header string) string {
	if n.AsIs {
		return layout.Trim(header)
	}
	var name strings.Builder
	var last rune // the letter or digit just before, or 0 after anything else
	for _, r := range norm.NFKD.String(header) {
		switch {
		case unicode.IsMark(r):
			if last != 0 && !unicode.Is(unicode.Latin, last) {
				name.WriteRune(r)
			}
			continue
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			last = 0
			continue
		case name.Len() == 0:
			if unicode.IsDigit(r) && !n.LeadingNumbers {
				name.WriteByte('_')
			}
		case n.startsWord(last, r):
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(r))
		last = r
	}
	return plainLetters.Replace(norm.NFC.String(name.String()))
}

func (n Naming) startsWord(last, next rune) bool {
	isHump := unicode.IsLower(last) && unicode.IsUpper(next)
	meetsDigit := unicode.IsDigit(last) != unicode.IsDigit(next)
	return last == 0 || isHump || n.SplitNumbers && meetsDigit
}

// Fit returns a name with a suffix, cut so that both fit a length in bytes.
func Fit(name, suffix string, length int) string {
	return layout.Trim(strings.ToValidUTF8(name[:min(len(name), length-len(suffix))], "")) + suffix
}

// columns returns the tab's columns that have a header or data, named and in order.
func (s Spec) columns(tab *grid.Snapshot, header int) ([]column, error) {
	var used []bool
	var cells []grid.Cell
	for _, row := range tab.Rows[header:] {
		cells = row.Cells(cells, 0)
		for i, cell := range cells {
			if i == len(used) {
				used = append(used, false)
			}
			used[i] = used[i] || !isBlank(cell)
		}
	}
	var columns []column
	for i, cell := range tab.Rows[header].Cells(nil, len(used))[:len(used)] {
		if used[i] {
			columns = append(columns,
				column{at: grid.Address{Row: header, Column: i}, header: layout.Trim(layout.Displayed(cell))})
		}
	}
	s.name(columns)
	return s.applyRules(columns)
}

func (s Spec) name(columns []column) {
	spell := func(place string) string {
		if s.Naming.AsIs {
			return "_" + place
		}
		return "_" + strings.ToLower(place)
	}
	uses := map[string]int{}
	for i, c := range columns {
		columns[i].Name = Fit(cmp.Or(s.Naming.Name(c.header), "column"+spell(grid.ColumnName(c.at.Column))), "",
			s.LongestName)
		uses[strings.ToLower(columns[i].Name)]++
	}
	for i := range columns {
		c := &columns[i]
		c.aliases, c.Imported = []string{cmp.Or(c.header, c.Name), c.Name}, c.header != ""
		if uses[strings.ToLower(c.Name)] > 1 {
			c.Name = Fit(c.Name, spell(c.at.String()), s.LongestName)
			c.aliases = append([]string{c.Name}, c.aliases...)
		}
	}
}

func (c column) answersTo(name string) bool {
	return slices.ContainsFunc(c.aliases,
		func(alias string) bool { return layout.HeaderKey(alias) == layout.HeaderKey(name) })
}

func (s Spec) applyRules(columns []column) ([]column, error) {
	var problems []error
	require := func(key, name string) {
		if !s.Several && !slices.ContainsFunc(columns, func(c column) bool { return c.answersTo(name) }) {
			problems = append(problems, noSuchHeader(key, name, columns))
		}
	}
	// A header that is excluded must be found, or renaming it would leak the column.
	for _, name := range s.Exclude {
		require("exclude", name)
	}
	for _, rule := range s.Rules {
		require("columns", rule.Header)
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return slices.ContainsFunc(s.Exclude, c.answersTo) })
	names := map[string]grid.Address{}
	for i := range columns {
		c := &columns[i]
		if at := slices.IndexFunc(s.Rules, func(rule Rule) bool { return c.answersTo(rule.Header) }); at >= 0 {
			rule := s.Rules[at]
			c.Name, c.Kind, c.forced = Fit(cmp.Or(rule.Name, c.Name), "",
				s.LongestName), kinds[rule.Type], rule.Type != ""
			c.aliases, c.renamed = append(c.aliases, c.Name), rule.Name != ""
		}
		if other, taken := names[strings.ToLower(c.Name)]; taken {
			problems = append(problems, problem.NameTwice(other, c.at, c.Name))
		}
		names[strings.ToLower(c.Name)] = c.at
	}
	if len(columns) == 0 {
		problems = append(problems, problem.AllExcluded())
	}
	return columns, errors.Join(problems...)
}

func noSuchHeader(key, name string, columns []column) error {
	var headers []string
	for _, c := range columns {
		headers = append(headers, c.aliases[0])
	}
	return problem.NoSuchHeader(key, name, headers)
}
