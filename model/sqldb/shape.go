package sqldb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// shape creates the table, or adds and retypes columns. It drops nothing, so views and grants survive.
func (l *loading) shape(ctx context.Context) error {
	if l.existing == nil {
		return l.create(ctx)
	}
	for i, column := range l.load.Columns {
		name := l.Syntax.Name(column.Name)
		var err error
		switch old, found := l.existing.Column(column.Name); {
		case !found:
			err = l.session.Run(ctx, fmt.Sprintf("alter table %s add %s %s", l.session.Table, name, l.typeOf(i)))
		case old.Kind != column.Kind:
			err = l.Target.Retype(ctx, l.session, name, l.typeOf(i))
		}
		if err != nil {
			return err
		}
	}
	isOurs := l.existing.Owned || l.load.Adopt
	if comment := withMark(l.comment, l.load.Columns); isOurs && comment != l.comment {
		return l.Target.Comment(ctx, l.session, comment)
	}
	return nil
}

// A clause that starts like a constraint goes among the columns; any other goes after them.
var constraint = regexp.MustCompile(`(?i)^\s*(,|(primary|unique|check|constraint|foreign|key|index|exclude)\b)`)

func (l *loading) create(ctx context.Context) error {
	var definitions []string
	for i, column := range l.load.Columns {
		definitions = append(definitions, l.Syntax.Name(column.Name)+" "+l.typeOf(i))
	}
	options := l.load.CreateClause
	if constraint.MatchString(options) {
		definitions = append(definitions, strings.TrimLeft(options, ", \n"))
		options = ""
	}
	return l.Target.Create(ctx, l.session, strings.Join(definitions, ", "), options, withMark("", l.load.Columns))
}

func (l *loading) typeOf(column int) string {
	return l.Target.Type(l.load.Columns[column].Kind, slices.Contains(l.load.Identifier, column))
}
