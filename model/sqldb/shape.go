package sqldb

import (
	"context"
	"fmt"
	"slices"

	"sheetsync/model/mark"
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
			err = l.session.Run(ctx, fmt.Sprintf("alter table %s add column %s %s", l.session.Table, name, l.typeOf(i)))
		case old.Kind != column.Kind:
			err = l.Target.Retype(ctx, l.session, name, old.Kind, l.typeOf(i))
		}
		if err != nil {
			return err
		}
	}
	isOurs := l.existing.Owned || l.load.Adopt
	if comment := mark.With(l.comment, l.load.Columns); isOurs && comment != l.comment {
		return l.Target.Comment(ctx, l.session, comment)
	}
	return nil
}

func (l *loading) create(ctx context.Context) error {
	var definitions []string
	for i, column := range l.load.Columns {
		definitions = append(definitions, l.Syntax.Name(column.Name)+" "+l.typeOf(i))
	}
	columns, options := l.load.WithClause(definitions)
	return l.Target.Create(ctx, l.session, columns, options, mark.With("", l.load.Columns))
}

func (l *loading) typeOf(column int) string {
	return l.Target.Type(l.load.Columns[column].Kind, slices.Contains(l.load.Identifier, column))
}
