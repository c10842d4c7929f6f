package model

import (
	"errors"
	"fmt"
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
	var sql strings.Builder
	var args []value.Value
	var started, ended bool
	for rest := q.SQL; rest != ""; {
		token := s.next(rest)
		rest = rest[len(token.text):]
		switch {
		case token.isBlank:
		case token.text == ";":
			ended = started
			continue
		case ended:
			return Statement{}, errors.New("the query has more than one statement, and a model is one SELECT")
		case !started && !slices.Contains(selectOpenings, strings.ToLower(token.text)):
			return Statement{}, fmt.Errorf("the query starts with %q, but a model is read-only: one SELECT", token.text)
		default:
			started = true
		}
		if err := token.checkVars(q.Vars); err != nil {
			return Statement{}, err
		}
		if token.variable != "" {
			args = append(args, q.Vars[token.variable])
			token.text = s.parameter(len(args))
		}
		sql.WriteString(token.text)
	}
	if !started {
		return Statement{}, errors.New("the query is empty")
	}
	return Statement{strings.TrimSpace(sql.String()), args}, nil
}

func (t token) checkVars(vars map[string]value.Value) error {
	if _, declared := vars[t.variable]; t.variable != "" && !declared {
		return fmt.Errorf("the query uses %s, which vars does not declare", t.text)
	}
	if !t.isQuoted {
		return nil
	}
	for _, use := range VarPattern.FindAllStringSubmatch(t.text, -1) {
		if _, declared := vars[use[1]]; declared {
			return fmt.Errorf("%s stands inside quotes, where it would stay as typed; "+
				"a var is bound as a parameter, so take the quotes away", use[0])
		}
	}
	return nil
}
