package model

import (
	"regexp"
	"strconv"
	"strings"
)

// Syntax is as much of an engine's SQL as it takes to find its quotes and comments.
type Syntax struct {
	Tokens   *regexp.Regexp      // from Tokens
	Quote    string              // around a name
	Fold     func(string) string // what the engine makes of a name without quotes; nil keeps it
	Numbered bool                // parameters are $1, $2 and not ?
}

// Forms of comments and quoted text. Doubled quotes need no form: they read as two texts in a row.
const (
	StandardComments = `--[^\n]*|/\*.*?\*/`
	PlainQuotes      = `'[^']*'|"[^"]*"`
	EscapedSingle    = `'(?:\\.|[^'\\])*'`
	EscapedDouble    = `"(?:\\.|[^"\\])*"`
	Backticks        = "`[^`]*`"
	DollarQuote      = `\$(?:[\pL_]\w*)?\$` // only its opening, since a regexp cannot match the same tag twice
)

// VarPattern matches a {{name}}.
var VarPattern = regexp.MustCompile(`\{\{\s*([A-Za-z_]\w*)\s*\}\}`)

// Tokens returns the pattern of the next token in SQL that has these forms of comments and quotes.
func Tokens(comments string, quotes ...string) *regexp.Regexp {
	const wordOrSign = `[\pL\w][\pL\w$]*|\s+|.`
	return regexp.MustCompile(
		`(?s)^(?:(` + comments + `)|(` + strings.Join(quotes,
			"|") + `)|` + VarPattern.String() + `|` + wordOrSign + `)`,
	)
}

// token is a comment, quoted text, a var, a word or a sign.
type token struct {
	text     string
	isBlank  bool // space, or a comment
	isQuoted bool
	variable string // the name, if it is a {{name}}
}

// next returns the token that sql starts with.
func (s Syntax) next(sql string) token {
	parts := s.Tokens.FindStringSubmatch(sql)
	text, comment, quoted, variable := parts[0], parts[1], parts[2], parts[3]
	if strings.HasPrefix(quoted, "$") {
		if body, _, closed := strings.Cut(sql[len(quoted):], quoted); closed {
			text = quoted + body + quoted
		}
	}
	return token{text, comment != "" || strings.TrimSpace(text) == "", quoted != "", variable}
}

func (s Syntax) parameter(n int) string {
	if s.Numbered {
		return "$" + strconv.Itoa(n)
	}
	return "?"
}

// Name quotes one name, so that nothing in it is SQL.
func (s Syntax) Name(name string) string {
	return s.Quote + strings.ReplaceAll(name, s.Quote, s.Quote+s.Quote) + s.Quote
}

// Names quotes names, and joins them.
func (s Syntax) Names(names []string, between string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = s.Name(name)
	}
	return strings.Join(quoted, between)
}

var (
	namePart  = regexp.MustCompile("(?:\"[^\"]*\")+|(?:`[^`]*`)+|[^.]+")
	plainName = regexp.MustCompile(`^[A-Za-z_][\w$]*$`)
)

// TableParts splits schema.table. A plain part is folded, as the engine would in a query.
func (s Syntax) TableParts(table string) []string {
	parts := namePart.FindAllString(strings.TrimSpace(table), -1)
	for i, part := range parts {
		quote := part[:1]
		isQuoted := len(part) > 1 && (quote == `"` || quote == "`") && strings.HasSuffix(part, quote)
		switch {
		case isQuoted:
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
		case s.Fold != nil && plainName.MatchString(part):
			parts[i] = s.Fold(part)
		}
	}
	return parts
}
