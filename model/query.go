package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sheetsync/model/value"
)

// Query is a model: one SELECT, or a whole table.
type Query struct {
	SQL   string
	Table string                 // in place of SQL
	Vars  map[string]value.Value // for each {{name}} in SQL
}

// Check finds what is wrong with a query without running it. Given
// no dialect, it fails only if the query is wrong in every one.
func Check(q Query, dialects ...Dialect) error {
	if len(dialects) == 0 {
		dialects = []Dialect{{mysqlEngine}, {snowflake}, {bigQuery}, {postgres}}
	}
	var err error
	for _, dialect := range dialects {
		if _, err = dialect.syntax.compile(q); err == nil {
			break
		}
	}
	return err
}

// statement is SQL with its parameters.
type statement struct {
	sql  string
	args []value.Value
}

func (s statement) withoutRows() statement {
	return statement{"select * from (\n" + s.sql + "\n) as sheetsync_model limit 0", s.args}
}

// syntax is as much of an engine's SQL as it takes to find its quotes and comments.
type syntax struct {
	token    *regexp.Regexp
	quote    string              // around a name
	fold     func(string) string // what the engine makes of a name without quotes; nil keeps it
	numbered bool                // parameters are $1, $2 and not ?
}

// Forms of quoted text. Doubled quotes need no form: they read as two texts in a row.
const (
	plainQuotes     = `'[^']*'|"[^"]*"`
	escapedSingle   = `'(?:\\.|[^'\\])*'`
	escapedDouble   = `"(?:\\.|[^"\\])*"`
	backticks       = "`[^`]*`"
	standardComment = `--[^\n]*|/\*.*?\*/`
	dollarQuote     = `\$(?:[\pL_]\w*)?\$` // only its opening, since a regexp cannot match the same tag twice
)

// VarPattern matches a {{name}}.
var VarPattern = regexp.MustCompile(`\{\{\s*([A-Za-z_]\w*)\s*\}\}`)

// tokens returns a pattern for the next token: a comment (group 1), quoted text (2), a var (3), a word or a sign.
func tokens(comments string, quotes ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(` + comments + `)|(` + strings.Join(quotes, "|") + `)|` + VarPattern.String() + `|[\pL\w][\pL\w$]*|\s+|.)`)
}

var selects = []string{"select", "with", "values", "table", "from", "("}

// compile makes sure that a query is one SELECT, and turns its vars into parameters.
func (s syntax) compile(q Query) (statement, error) {
	if q.Table != "" {
		return statement{sql: "select * from " + s.tableName(q.Table)}, nil
	}
	var sql strings.Builder
	var args []value.Value
	started, ended := false, false
	for rest := q.SQL; rest != ""; {
		parts := s.token.FindStringSubmatch(rest)
		token, comment, quoted, name := parts[0], parts[1], parts[2], parts[3]
		if strings.HasPrefix(quoted, "$") {
			body, _, closed := strings.Cut(rest[len(token):], token)
			if closed {
				token = token + body + token
			}
			quoted = token
		}
		rest = rest[len(token):]
		switch v, declared := q.Vars[name]; {
		case comment != "" || strings.TrimSpace(token) == "":
		case token == ";":
			token, ended = "", started
		case ended:
			return statement{}, errors.New("the query has more than one statement, and a model is one SELECT")
		case !started && !slices.Contains(selects, strings.ToLower(token)):
			return statement{}, fmt.Errorf("the query starts with %q, but a model is read-only: one SELECT", token)
		case name != "" && !declared:
			return statement{}, fmt.Errorf("the query uses %s, which vars does not declare", token)
		case name != "":
			args = append(args, v)
			token = s.parameter(len(args))
		default:
			if err := checkQuoted(quoted, q.Vars); err != nil {
				return statement{}, err
			}
			started = true
		}
		sql.WriteString(token)
	}
	if !started {
		return statement{}, errors.New("the query is empty")
	}
	return statement{strings.TrimSpace(sql.String()), args}, nil
}

func checkQuoted(quoted string, vars map[string]value.Value) error {
	for _, use := range VarPattern.FindAllStringSubmatch(quoted, -1) {
		if _, declared := vars[use[1]]; declared {
			return fmt.Errorf("%s stands inside quotes, where it would stay as typed; a var is bound as a parameter, so take the quotes away", use[0])
		}
	}
	return nil
}

func (s syntax) parameter(n int) string {
	if s.numbered {
		return "$" + strconv.Itoa(n)
	}
	return "?"
}

// name quotes one name, so that nothing in it is SQL.
func (s syntax) name(name string) string {
	return s.quote + strings.ReplaceAll(name, s.quote, s.quote+s.quote) + s.quote
}

var (
	namePart  = regexp.MustCompile("(?:\"[^\"]*\")+|(?:`[^`]*`)+|[^.]+")
	plainName = regexp.MustCompile(`^[A-Za-z_][\w$]*$`)
)

// tableParts splits schema.table. A plain part is folded, as the engine would in a query.
func (s syntax) tableParts(table string) []string {
	parts := namePart.FindAllString(strings.TrimSpace(table), -1)
	for i, part := range parts {
		switch quote := part[:1]; {
		case len(part) > 1 && (quote == `"` || quote == "`") && strings.HasSuffix(part, quote):
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
		case s.fold != nil && plainName.MatchString(part):
			parts[i] = s.fold(part)
		}
	}
	return parts
}

func (s syntax) tableName(table string) string { return s.names(s.tableParts(table), ".") }

func (s syntax) names(names []string, between string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = s.name(name)
	}
	return strings.Join(quoted, between)
}
