package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sheetsync/model/value"
)

// Syntax is as much of an engine's SQL as it takes to find its quotes and comments.
type Syntax struct {
	Tokens        *regexp.Regexp // from Tokens
	NestsComments bool
	// Writes, which may be nil, finds in a query's Words what could write, though the query starts as a SELECT.
	// Its groups are the words to name.
	Writes *regexp.Regexp

	// MiscountsDays says that a date with + or - is taken for a number, such as 20270101 or 2027.
	MiscountsDays bool

	Quote        string              // around a name; [ for brackets
	EscapesNames bool                // with a backslash, and not by doubling the quote
	Fold         func(string) string // what the engine makes of a name without quotes; nil keeps it

	Parameter func(n int, v value.Value) string // returns what stands for the nth argument
	Literal   func(value.Value) string          // takes its place, where no placeholder can be used twice
}

// Forms of comments and quoted text. Doubled quotes need no form: they read as two texts in a row.
const (
	StandardComments = `--[^\r\n]*|/\*.*?\*/`
	PlainQuotes      = `'[^']*'|"[^"]*"`
	EscapedSingle    = `'(?:\\.|[^'\\])*'`
	EscapedDouble    = `"(?:\\.|[^"\\])*"`
	Backticks        = "`[^`]*`"
	DollarQuote      = `\$(?:[\pL_]\w*)?\$` // only its opening, since a regexp cannot match the same tag twice
)

// Tokens returns the pattern of the next token in SQL that has these forms of comments and quotes.
func Tokens(comments string, quotes ...string) *regexp.Regexp {
	const template, wordOrSign = `\{\{[^{}]{0,500}\}\}`, `[\pL\w][\pL\w$]*|\s+|->>|.`
	return regexp.MustCompile(
		fmt.Sprintf(`(?s)^(?:(%s)|(%s)|(%s)|%s)`, comments, strings.Join(quotes, "|"), template, wordOrSign))
}

// token is a comment, quoted text, a template, a word or a sign.
type token struct {
	text       string
	isBlank    bool // space, or a comment
	isQuoted   bool
	isTemplate bool // it stands in {{ }}
	isUnclosed bool // it opens a quote that never ends
}

// next returns the token that sql starts with.
func (s Syntax) next(sql string) token {
	parts := s.Tokens.FindStringSubmatch(sql)
	text, comment, quoted := parts[0], parts[1], parts[2]
	t := token{text: text, isQuoted: quoted != "", isTemplate: parts[3] != ""}
	t.isBlank = comment != "" || strings.TrimSpace(text) == ""
	t.isUnclosed = len(text) == 1 && strings.ContainsAny(text, "'\"`") || text == "[" && !strings.Contains(sql, "]")
	if t.isBlank && comment == "" {
		t.text = loneReturn.ReplaceAllString(text, "\n$1") // engines differ on whether one ends a comment
	}
	if strings.HasPrefix(comment, "/*") && s.NestsComments {
		t.text, t.isBlank = nestedComment(sql)
	}
	if strings.HasPrefix(quoted, "$") {
		body, _, isClosed := strings.Cut(sql[len(quoted):], quoted)
		if t.isUnclosed = !isClosed; isClosed {
			t.text = quoted + body + quoted
		}
	}
	return t
}

var loneReturn = regexp.MustCompile(`\r([^\n]|$)`)

// nestedComment returns the comment that sql starts with.
func nestedComment(sql string) (comment string, isClosed bool) {
	for at, depth := 0, 0; at+1 < len(sql); at++ {
		switch sql[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			if at, depth = at+1, depth-1; depth == 0 {
				return sql[:at+1], true
			}
		}
	}
	return sql, false
}

// split returns a query's tokens. Looking for an end that never comes reads all the rest, so
// it does that only a few times.
func (s Syntax) split(sql string) (tokens []token, err error) {
	const maxUnclosed = 10 // a few may be forms that only the engine knows
	unclosed := 0
	for rest := sql; rest != ""; {
		t := s.next(rest)
		line := func() int { return 1 + strings.Count(sql[:len(sql)-len(rest)], "\n") }
		if t.isUnclosed {
			unclosed++
		}
		switch opening := rest[:min(len(rest), 2)]; {
		case opening == "/*" && !t.isBlank:
			return nil, fmt.Errorf("the comment that starts in line %d of the query is never closed; end it with */",
				line())
		case unclosed > maxUnclosed:
			return nil, fmt.Errorf("the query has quotes that are never closed, as in its line %d", line())
		case opening == "{%" || opening == "{#" || opening == "{{" && !t.isTemplate:
			return nil, jinjaError(opening + " in line " + strconv.Itoa(line()))
		}
		tokens, rest = append(tokens, t), rest[len(t.text):]
	}
	return tokens, nil
}

func jinjaError(text string) error {
	return fmt.Errorf("the query has Jinja (%s), of which only ref(), source() and vars work here; "+
		"move it into a dbt model, and read that", text)
}

// Name quotes one name, so that nothing in it is SQL.
func (s Syntax) Name(name string) string {
	end := closing(s.Quote)
	if s.EscapesNames {
		return s.Quote + strings.NewReplacer(`\`, `\\`, end, `\`+end).Replace(name) + end
	}
	return s.Quote + strings.ReplaceAll(name, end, end+end) + end
}

func closing(quote string) string { return strings.Replace(quote, "[", "]", 1) }

// NewName returns the name to give a new column, such that a query needs no quotes for a plain one.
func (s Syntax) NewName(name string) string {
	if s.Fold != nil && plainName.MatchString(name) && name == strings.ToLower(name) {
		return s.Fold(name)
	}
	return name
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
	namePart  = regexp.MustCompile("(?:\"[^\"]*\")+|(?:`[^`]*`)+|\\[(?:[^\\]]|\\]\\])*\\]|[^.]+")
	plainName = regexp.MustCompile(`^[A-Za-z_][\w$]*$`)
)

// TableParts splits schema.table. A plain part is folded, as the engine would in a query.
func (s Syntax) TableParts(table string) []string {
	parts := namePart.FindAllString(strings.TrimSpace(table), -1)
	for i, part := range parts {
		quote := closing(part[:1])
		isQuoted := len(part) > 1 && strings.ContainsAny(part[:1], "\"`[") && strings.HasSuffix(part, quote)
		switch {
		case isQuoted:
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
		case s.Fold != nil && plainName.MatchString(part):
			parts[i] = s.Fold(part)
		}
	}
	return parts
}
