package sqldb

import (
	"context"
	"slices"

	"sheetsync/model/load"
)

// shape creates the table, or adds and retypes columns.
func (l *loading) shape(ctx context.Context) error {
	shaping := load.Shape(l.load, l.Table)
	var definitions []string
	for _, i := range shaping.Added {
		definitions = append(definitions, l.Syntax.Name(l.load.Columns[i].Name)+" "+l.typeOf(i))
	}
	if l.Existing == nil {
		columns, options := l.load.WithClause(definitions)
		return l.Target.Create(ctx, l.session, columns, options, shaping.Comment)
	}
	for _, definition := range definitions {
		if err := l.session.Run(ctx, "alter table "+l.session.Table+" add column "+definition); err != nil {
			return err
		}
	}
	for _, r := range shaping.Retyped {
		err := l.Target.Retype(ctx, l.session, l.Syntax.Name(r.Old.Name), r.Old.Kind, l.typeOf(r.Column))
		if err != nil {
			return err
		}
	}
	if shaping.Comment == "" {
		return nil
	}
	return l.Target.Comment(ctx, l.session, shaping.Comment)
}

func (l *loading) typeOf(column int) string {
	return l.Target.Type(l.load.Columns[column].Kind, slices.Contains(l.load.Identifier, column))
}
