package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"

	"sheetsync/model/value"
)

var sqliteEngine = engine{
	syntax: syntax{token: tokens(standardComment, plainQuotes, backticks, `\[[^\]]*\]`), quote: "`"},
	open:   openSQLite,
	target: &sqliteTarget,
}

func openSQLite(u *url.URL, settings Settings) (source, error) {
	path := u.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(settings.Dir, path)
	}
	open := func(options string) (*sqlx.DB, error) {
		db, err := sqlx.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?_pragma=busy_timeout(30000)&"+options)
		if err == nil {
			db.SetMaxIdleConns(0) // so that a file which is replaced between runs is seen
		}
		return db, err
	}
	// The driver ignores a transaction's ReadOnly, so models get a connection that cannot write.
	reader, err := open("mode=ro&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	writer, err := open("mode=rwc&_txlock=immediate")
	return &sqlSource{
		db: reader, spare: writer, decoder: sqliteDecoder,
		isUnmade: func() bool {
			_, err := os.Stat(path)
			return errors.Is(err, fs.ErrNotExist)
		},
		describe: func(ctx context.Context, s statement) ([]column, error) {
			if _, err := os.Stat(path); err != nil {
				return nil, ConnectError{err}
			}
			return describeSQLite(ctx, reader, s)
		},
		// A unary plus hides the declared type, for which the driver would parse the text and drop its zone.
		cast: func(typeName string) string {
			if typeName == "DATE" || typeName == "DATETIME" || typeName == "TIMESTAMP" {
				return "+%s"
			}
			return ""
		},
	}, err
}

// sqliteDecoder takes a declared type as a hint, since any column can hold anything.
func sqliteDecoder(declared string) decoder {
	decode := natural
	switch {
	case strings.HasPrefix(declared, "DATE") || strings.HasPrefix(declared, "TIME"):
		decode = asISO
	case strings.HasPrefix(declared, "BOOL"):
		decode = asBool
	case declared == "JSON":
		decode = asJSON
	}
	return func(raw any) value.Value {
		if _, isBlob := raw.([]byte); isBlob {
			return asHex(raw)
		}
		return decode(raw)
	}
}

func describeSQLite(ctx context.Context, db *sqlx.DB, s statement) (columns []column, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, ConnectError{err}
	}
	defer conn.Close()
	err = conn.Raw(func(raw any) error {
		describer, ok := raw.(interface {
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		})
		if !ok {
			return fmt.Errorf("a %T cannot describe a query", raw)
		}
		infos, err := describer.ColumnInfo(s.sql)
		for _, info := range infos {
			columns = append(columns, column{info.Name, strings.ToUpper(info.DeclType)})
		}
		return err
	})
	return columns, err
}

var sqliteTarget = target{
	longestName:      255,
	transactionalDDL: true,
	loadsInSpare:     true,
	types: map[value.Kind]string{
		value.Text: "TEXT", value.Integer: "INTEGER", value.Decimal: "NUMERIC", value.Bool: "BOOLEAN",
		value.Date: "DATE", value.Time: "TIME", value.DateTime: "DATETIME",
	},
	lock: func(*loader) error { return nil }, // the transaction has locked the file
	inspect: func(l *loader) (columns []declared, comment string, err error) {
		if err = sqlx.SelectContext(l.ctx, l.db, &columns, "select name, type from pragma_table_info(?)", l.bareName()); err != nil || columns == nil {
			return nil, "", err
		}
		definition, err := sqliteDefinition(l)
		return columns, markPattern.FindString(definition), err
	},
	comment: commentSQLite,
	retype: func(l *loader, column, to string) error {
		return l.execAll(
			fmt.Sprintf("alter table %s add sheetsync_retyped %s", l.name, to),
			fmt.Sprintf("update %s set sheetsync_retyped = %s", l.name, column),
			fmt.Sprintf("alter table %s drop %s", l.name, column),
			fmt.Sprintf("alter table %s rename sheetsync_retyped to %s", l.name, column))
	},
	insert: insertRows,
	stage:  "create temporary table %s as select %s from %s limit 0",
	update: updateFrom,
}

func sqliteDefinition(l *loader) (definition string, err error) {
	err = sqlx.GetContext(l.ctx, l.db, &definition, "select sql from sqlite_schema where type in ('table', 'view') and name = ? collate nocase", l.bareName())
	return definition, err
}

// commentSQLite puts the mark inside the table's CREATE TABLE. SQLite allows
// the stored text to be edited where that does not change what is on disk.
func commentSQLite(l *loader, mark string) error {
	definition, err := sqliteDefinition(l)
	if err != nil {
		return err
	}
	if markPattern.MatchString(definition) {
		definition = markPattern.ReplaceAllLiteralString(definition, mark)
	} else {
		end := 0
		for end < len(definition) && (end == 0 || definition[end-1:end] != "(") {
			end += len(l.syntax.token.FindString(definition[end:]))
		}
		definition = definition[:end] + "/* " + mark + " */ " + definition[end:]
	}
	var version int
	if err := sqlx.GetContext(l.ctx, l.db, &version, "pragma schema_version"); err != nil {
		return err
	}
	if err := l.exec("pragma writable_schema = on"); err != nil {
		return err
	}
	_, err = l.db.ExecContext(l.ctx, "update sqlite_schema set sql = ? where type = 'table' and name = ? collate nocase", definition, l.bareName())
	if err != nil {
		return err
	}
	return l.execAll(fmt.Sprintf("pragma schema_version = %d", version+1), "pragma writable_schema = reset")
}
