package sqldb

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"sheetsync/model/value"
)

// The first form that a declared type has gives its kind.
var declaredKinds = []struct {
	form *regexp.Regexp
	kind value.Kind
}{
	{regexp.MustCompile(`\[\]$`), value.Null},
	{regexp.MustCompile(`^(interval|duration)`), value.Duration},
	{regexp.MustCompile(`^(bool|tinyint\(1\))`), value.Bool},
	{regexp.MustCompile(`^(tiny|small|medium|big)?int(eger)?\b`), value.Integer},
	{regexp.MustCompile(`^(numeric|decimal|double|real|float)`), value.Decimal},
	{regexp.MustCompile(`^(datetime|timestamp(\(\d\))? without time zone)`), value.DateTime},
	{regexp.MustCompile(`^timestamp`), value.Instant},
	{regexp.MustCompile(`^date$`), value.Date},
	{regexp.MustCompile(`^time\b`), value.Time},
	{regexp.MustCompile(`text|char|clob`), value.Text},
}

var declaredScale = regexp.MustCompile(`^(?:(?:numeric|decimal)\(\d+, ?|timestamp\()(\d+)\)`)

func (c Column) described() value.Column {
	declared, collation := strings.ToLower(c.Type), strings.ToLower(c.Collation)
	column := value.Column{Name: c.Name, IsPinned: c.IsPinned}
	for _, known := range declaredKinds {
		if known.form.MatchString(declared) {
			column.Kind = known.kind
			break
		}
	}
	if scale := declaredScale.FindStringSubmatch(declared); scale != nil {
		column.HasScale = true
		column.Scale, _ = strconv.Atoi(scale[1])
	}
	column.IsUUID = declared == "uuid"
	column.IgnoresAccents = strings.HasSuffix(collation, "_ci") && !strings.HasSuffix(collation, "_as_ci")
	column.IgnoresCase = strings.HasSuffix(declared, "citext") || strings.HasSuffix(collation, "_ci") ||
		collation == "nocase"
	return column
}

// inspect learns what the table is like, if it exists.
func (l *loading) inspect(ctx context.Context) error {
	columns, comment, err := l.Target.Inspect(ctx, l.session)
	if err != nil || columns == nil {
		return err
	}
	l.comment = comment
	l.existing = &value.Table{}
	for _, column := range columns {
		l.existing.Columns = append(l.existing.Columns, column.described())
	}
	readMark(comment, l.existing)
	if l.existing.Dependents, err = l.Target.Dependents(ctx, l.session); err != nil {
		return err
	}
	return l.count(ctx)
}

// count counts the rows, and makes sure that nobody else has given a blank column values or a type.
func (l *loading) count(ctx context.Context) error {
	for i := range l.existing.Columns {
		column := &l.existing.Columns[i]
		if !column.IsUntyped {
			continue
		}
		var filled int
		query := "select count(" + l.Syntax.Name(column.Name) + ") from " + l.session.Table
		if err := sqlx.GetContext(ctx, l.session, &filled, query); err != nil {
			return err
		}
		column.IsUntyped = filled == 0 && column.Kind == value.Text
	}
	return sqlx.GetContext(ctx, l.session, &l.existing.Rows, "select count(*) from "+l.session.Table)
}
