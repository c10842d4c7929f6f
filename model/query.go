package model

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sheetsync/model/value"
)

// Query is a model: one SELECT, or a whole table.
type Query struct {
	SQL   string
	Table string                 // in place of SQL
	Vars  map[string]value.Value // for each {{name}} in SQL
}

// Statement is SQL with its parameters.
type Statement struct {
	SQL  string
	Args []value.Value
}

// WithoutRows returns a statement with the same columns, and no rows.
func (s Statement) WithoutRows() Statement {
	return Statement{"select * from (\n" + s.SQL + "\n) as sheetsync_model limit 0", s.Args}
}

var selectOpenings = []string{"select", "with", "values", "table", "from", "("}

// Compile makes sure that a query is one SELECT, and turns its vars into parameters.
func (s Syntax) Compile(q Query) (Statement, error) {
	if q.Table != "" {
		return Statement{SQL: "select * from " + s.Names(s.TableParts(q.Table), ".")}, nil
	}
	tokens, err := s.split(q.SQL)
	if err != nil {
		return Statement{}, err
	}
	var sql strings.Builder
	var args []value.Value
	for _, t := range tokens {
		if t.isTemplate {
			arg, err := t.argument(q.Vars)
			if err != nil {
				return Statement{}, err
			}
			t.text = s.bind(arg, &args)
		}
		if err := t.checkQuoted(q.Vars); err != nil {
			return Statement{}, err
		}
		if t.text != ";" {
			sql.WriteString(t.text)
		}
	}
	err = cmp.Or(checkOneSelect(tokens), s.checkReadOnly(tokens), s.checkDays(tokens, q.Vars))
	return Statement{strings.TrimSpace(sql.String()), args}, err
}

// checkDays refuses arithmetic on a var that is a date, where the engine would give a wrong number and no error.
func (s Syntax) checkDays(tokens []token, vars map[string]value.Value) error {
	tokens = withoutBlanks(tokens)
	for i, t := range tokens {
		if !s.MiscountsDays || !t.isTemplate {
			continue
		}
		before, after := keyword(tokens, i-1), keyword(tokens, i+1)
		isOperand := (after == "+" || after == "-") && keyword(tokens, i+2) != "interval" ||
			before == "-" || before == "+" && strings.Trim(keyword(tokens, i-2), "0123456789") == ""
		if name := ParseUse(t.text).Name; isOperand && vars[name].IsTemporal() {
			return fmt.Errorf("the query counts with the date %s, which this warehouse would take for a plain number; "+
				"put the days inside the braces, as in {{%s - 7}}, or use its date functions", t.text, name)
		}
	}
	return nil
}

// bind returns what stands for a value in a statement, which has each as one argument.
func (s Syntax) bind(v value.Value, args *[]value.Value) string {
	if s.Parameter == nil {
		return s.Literal(v)
	}
	if !slices.Contains(*args, v) {
		*args = append(*args, v)
	}
	return s.Parameter(1+slices.Index(*args, v), v)
}

func (s Syntax) checkReadOnly(tokens []token) error {
	if s.Writes == nil {
		return nil
	}
	if found := s.Writes.FindStringSubmatch(spellWords(tokens)); found != nil {
		return fmt.Errorf("the query has %q, but a model is read-only: one SELECT; if that is a name, put it in quotes",
			strings.Join(found[1:], ""))
	}
	return nil
}

// Words returns a query's words and signs in lower case, with a space around each. Whatever is quoted is a ' alone.
func (s Syntax) Words(sql string) string {
	tokens, _ := s.split(sql) // it has been compiled
	return spellWords(tokens)
}

func spellWords(tokens []token) string {
	words := []string{""}
	for _, t := range tokens {
		switch {
		case t.isQuoted || t.isTemplate:
			words = append(words, "'")
		case !t.isBlank && t.text != ";":
			words = append(words, strings.ToLower(t.text))
		}
	}
	return strings.Join(words, " ") + " "
}

func checkOneSelect(tokens []token) error {
	var started, ended bool
	for _, t := range tokens {
		switch {
		case t.isBlank:
		case t.text == ";":
			ended = started
		case ended:
			return errors.New("the query has more than one statement, and a model is one SELECT")
		case !started && !slices.Contains(selectOpenings, strings.ToLower(t.text)):
			return fmt.Errorf("the query starts with %q, but a model is read-only: one SELECT", t.text)
		default:
			started = true
		}
	}
	if !started {
		return errors.New("the query is empty")
	}
	return nil
}

// Expand replaces each {{ … }} outside comments and quotes for whose inside a function has SQL.
func (s Syntax) Expand(sql string, replace func(inside string) (string, error)) (string, error) {
	tokens, err := s.split(sql)
	if err != nil {
		return sql, err
	}
	var expanded strings.Builder
	for _, t := range tokens {
		var replacement string
		if t.isTemplate {
			if replacement, err = replace(t.text[2 : len(t.text)-2]); err != nil {
				return sql, err
			}
		}
		expanded.WriteString(cmp.Or(replacement, t.text))
	}
	return expanded.String(), nil
}

// argument returns the value of a template that is a var.
func (t token) argument(vars map[string]value.Value) (value.Value, error) {
	if VarPattern.FindString(t.text) != t.text {
		return value.Value{}, jinjaError(t.text)
	}
	use := ParseUse(t.text)
	switch v, isDeclared := vars[use.Name]; {
	case !isDeclared:
		return v, fmt.Errorf("the query uses %s, which vars does not declare", t.text)
	case use.Format != "":
		return v, fmt.Errorf("%s has a format, which only names of tabs and files take; format the date in SQL", t.text)
	default:
		return use.Shift(v)
	}
}

var dbtCall = regexp.MustCompile(`\{\{\s*(ref|source|var|env_var)\s*\(`)

// checkQuoted refuses what would stay as typed inside quotes, and was not meant to.
func (t token) checkQuoted(vars map[string]value.Value) error {
	if !t.isQuoted {
		return nil
	}
	for _, use := range VarPattern.FindAllStringSubmatch(t.text, -1) {
		if _, isDeclared := vars[use[1]]; isDeclared {
			return fmt.Errorf("%s stands inside quotes, where it would stay as typed; "+
				"a var is bound as a parameter, so take the quotes away", use[0])
		}
	}
	if call := dbtCall.FindString(t.text); call != "" {
		return jinjaError(call + "…) }} inside quotes")
	}
	return nil
}
