package model

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Summary is what the text of a query shows, without running it. Its names are in lower case.
type Summary struct {
	HasWildcard bool     // it takes whatever columns a table has
	Columns     []string // the names that it may give columns of its result
	Tables      []string // that it reads, without their schemas
	Vars        []string // that it uses, as they are written
	ReadsClock  bool     // it asks the warehouse for the time
}

// Summarize reads a query. Comments and strings count for nothing, and a name that only a condition
// has, or only an expression with an alias, is no column's:
//
//	select p.*, upper(name) as label from people p where kind <> 'salary'
//
// has a wildcard and the column label, and neither name, kind nor salary among its columns.
func (s Syntax) Summarize(q Query) Summary {
	tokens, err := s.split(q.SQL)
	if q.Table != "" || err != nil {
		return Summary{HasWildcard: true, Tables: []string{s.BareName(q.Table)}}
	}
	tokens = withoutBlanks(tokens)
	var summary Summary
	levels := []level{{}}
	for i := range tokens {
		at := &levels[len(levels)-1]
		summary.HasWildcard = summary.HasWildcard || isWildcard(tokens, i)
		summary.ReadsClock = summary.ReadsClock || readsClock(tokens, i)
		switch word := keyword(tokens, i); {
		case tokens[i].isTemplate && VarPattern.MatchString(word):
			summary.Vars = append(summary.Vars, ParseUse(tokens[i].text).Name)
		case word == "(":
			levels = append(levels, level{isMuted: at.isMuted || at.clause == condition})
		case word == ")" && len(levels) > 1:
			levels = levels[:len(levels)-1]
		default:
			summary.take(tokens, i, at)
		}
	}
	return summary
}

// BareName returns a table's name as a Summary has it.
func (s Syntax) BareName(table string) string {
	parts := append([]string{""}, s.TableParts(table)...)
	return afterLastDot(strings.ToLower(parts[len(parts)-1]))
}

// afterLastDot is for BigQuery, where one pair of quotes may hold all the parts of a name.
func afterLastDot(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func withoutBlanks(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.isBlank })
}

// keyword returns a word or a sign in lower case. It is empty outside the query.
func keyword(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return strings.ToLower(tokens[i].text)
}

// name returns what a word or a quoted name spells.
func (t token) name() (_ string, isName bool) {
	first, _ := utf8.DecodeRuneInString(t.text)
	if t.isQuoted {
		return t.unquoted(), strings.ContainsRune("\"`[", first)
	}
	return strings.ToLower(t.text), unicode.IsLetter(first) || first == '_'
}

func (t token) unquoted() string { return strings.ToLower(t.text[1 : len(t.text)-1]) }

// afterWildcard is what can follow a star that does not multiply.
var afterWildcard = []string{
	"", ",", ")", ";", "|", "from", "except", "exclude", "replace", "rename", "ilike", "union", "into",
}

// isWildcard reports whether a token is a star that is not that of count(*), or starts a query without a select list.
func isWildcard(tokens []token, i int) bool {
	before := keyword(tokens, i-1)
	switch keyword(tokens, i) {
	case "*":
		return before != "(" && slices.Contains(afterWildcard, keyword(tokens, i+1))
	case "table":
		return keyword(tokens, i+1) != "("
	case "from":
		return before == "" || before == "("
	default:
		return false
	}
}

// clause is the part of a query that a token stands in.
type clause uint8

const (
	otherClause clause = iota
	selectList
	tableList
	condition
)

var clauseOf = map[string]clause{
	"select": selectList, "from": tableList, "join": tableList, "table": tableList, "values": otherClause,
	"where": condition, "on": condition, "having": condition, "qualify": condition, "by": condition,
}

// level is the state inside one pair of brackets.
type level struct {
	clause      clause
	itemStart   int // how many columns had been found when the item of its select list began
	awaitsTable bool
	isMuted     bool // the brackets stand in a condition
}

// take reads one token that is no bracket.
func (s *Summary) take(tokens []token, i int, at *level) {
	word, before := keyword(tokens, i), keyword(tokens, i-1)
	name, isName := tokens[i].name()
	isName = isName && keyword(tokens, i+1) != "."
	next, startsClause := clauseOf[word]
	switch {
	case startsClause && before != "distinct":
		at.clause, at.itemStart, at.awaitsTable = next, len(s.Columns), next == tableList
	case word == ",":
		at.itemStart, at.awaitsTable = len(s.Columns), at.clause == tableList
	case at.awaitsTable && isName:
		s.Tables, at.awaitsTable = append(s.Tables, afterLastDot(name)), false
	case at.isMuted || at.clause == condition:
	case word == "as" && at.clause == selectList:
		s.Columns = s.Columns[:at.itemStart]
	case isName, tokens[i].isQuoted && before == "as":
		s.Columns = append(s.Columns, name)
	}
}

// Asks reports whether the query's author has asked for a column of its result, and not only its wildcard.
// Some engines name an expression by its text, which then has a bracket in it.
func (s Summary) Asks(column string) bool {
	function, _, _ := strings.Cut(strings.ToLower(column), "(")
	return !s.HasWildcard || slices.Contains(s.Columns, strings.ToLower(column)) || slices.Contains(s.Columns, function)
}
