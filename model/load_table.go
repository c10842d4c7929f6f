package model

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"sheetsync/model/value"
)

// The mark is a stored format. It stands in the comment of a table that sheetsync owns,
// and lists a digest of each column that an import fills: MySQL's comments are short.
const (
	markPrefix = "Imported by sheetsync, columns:"
	digestSize = 4
)

var markPattern = regexp.MustCompile(regexp.QuoteMeta(markPrefix) + `\[([\w-]*)\]`)

func digest(column string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(column)))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:digestSize]
}

// declared is a column as a catalogue lists it.
type declared struct {
	Name string `db:"name"`
	Type string `db:"type"`
}

// The first form that a declared type has gives its kind.
var declaredKinds = []struct {
	form *regexp.Regexp
	kind value.Kind
}{
	{regexp.MustCompile(`\[\]$`), value.Null},
	{regexp.MustCompile(`^(bool|tinyint\(1\))`), value.Bool},
	{regexp.MustCompile(`^(tiny|small|medium|big)?int(eger)?\b`), value.Integer},
	{regexp.MustCompile(`^(numeric|decimal|double|real|float)`), value.Decimal},
	{regexp.MustCompile(`^(datetime|timestamp without time zone)`), value.DateTime},
	{regexp.MustCompile(`^timestamp`), value.Instant},
	{regexp.MustCompile(`^date$`), value.Date},
	{regexp.MustCompile(`^time\b`), value.Time},
	{regexp.MustCompile(`text|char|clob`), value.Text},
}

func (d declared) kind() value.Kind {
	for _, known := range declaredKinds {
		if known.form.MatchString(strings.ToLower(d.Type)) {
			return known.kind
		}
	}
	return value.Null
}

// describe locks the table and returns it, or nil if it is missing.
func (l *loader) describe() (*value.Table, error) {
	if l.transactionalDDL {
		if err := l.begin(); err != nil {
			return nil, err
		}
	}
	if err := l.lock(l); err != nil {
		return nil, err
	}
	columns, comment, err := l.inspect(l)
	if err != nil || columns == nil {
		return nil, err
	}
	l.oldComment = comment
	table, imported := &value.Table{}, map[string]bool{}
	if mark := markPattern.FindStringSubmatch(comment); mark != nil {
		table.Owned = true
		for part := range slices.Chunk([]byte(mark[1]), digestSize) {
			imported[string(part)] = true
		}
	}
	for _, column := range columns {
		table.Columns = append(table.Columns, value.Column{Name: column.Name, Kind: column.kind(), Imported: imported[digest(column.Name)]})
	}
	return table, sqlx.GetContext(l.ctx, l.db, &table.Rows, "select count(*) from "+l.name)
}

// shape creates the table, or adds and retypes columns. It drops nothing, so views and grants survive.
func (l *loader) shape(load Load, existing *value.Table) error {
	if existing == nil {
		return l.create(load)
	}
	for i, column := range load.Columns {
		name, sqlType := l.syntax.name(column.Name), l.typeOf(load, i)
		var err error
		switch old, found := existing.Column(column.Name); {
		case !found:
			err = l.exec("alter table %s add %s %s", l.name, name, sqlType)
		case old.Kind != column.Kind:
			err = l.retype(l, name, sqlType)
		}
		if err != nil {
			return err
		}
	}
	comment := l.marked(load)
	switch {
	case comment == l.oldComment || !existing.Owned && !load.Adopt:
		return nil
	case l.commentOption != nil:
		return l.exec("alter table %s%s", l.name, l.commentOption(comment))
	default:
		return l.comment(l, comment)
	}
}

// A clause that starts like a constraint goes among the columns; any other goes after them.
var constraint = regexp.MustCompile(`(?i)^\s*(,|(primary|unique|check|constraint|foreign|key|index|exclude)\b)`)

func (l *loader) create(load Load) error {
	var definitions []string
	for i, column := range load.Columns {
		definitions = append(definitions, l.syntax.name(column.Name)+" "+l.typeOf(load, i))
	}
	options := " " + load.CreateClause
	if constraint.MatchString(load.CreateClause) {
		definitions, options = append(definitions, strings.TrimLeft(load.CreateClause, ", \n")), ""
	}
	create := fmt.Sprintf("create table %s (%s)", l.name, strings.Join(definitions, ", "))
	if l.commentOption != nil {
		return l.execAll(create + l.commentOption(l.marked(load)) + options)
	}
	if err := l.execAll(create + options); err != nil {
		return err
	}
	return l.comment(l, l.marked(load))
}

func (l *loader) typeOf(load Load, i int) string {
	kind := load.Columns[i].Kind
	if kind == value.Text && l.keyText != "" && slices.Contains(load.Identifier, i) {
		return l.keyText
	}
	return l.types[kind]
}

// marked returns the table's comment with the mark for this load. What people wrote in it stays.
func (l *loader) marked(load Load) string {
	var digests []string
	for _, column := range load.Columns {
		if column.Imported {
			digests = append(digests, digest(column.Name))
		}
	}
	slices.Sort(digests)
	mark := markPrefix + "[" + strings.Join(digests, "") + "]"
	if markPattern.MatchString(l.oldComment) {
		return markPattern.ReplaceAllLiteralString(l.oldComment, mark)
	}
	return strings.TrimSpace(l.oldComment + "\n" + mark)
}
