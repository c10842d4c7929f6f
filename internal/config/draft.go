package config

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sheetsync/mapping/ingest"
)

// SchemaFile is the name under which a new file looks for its JSON Schema.
const SchemaFile = "sheetsync.schema.json"

// Draft is a first file, with one sync. Its texts may be variables, such as ${WAREHOUSE_URL}.
type Draft struct {
	Credentials, Warehouse string
	Table, Spreadsheet     string
	Identifier             []string // none for a table that has none
}

// Name returns the sync's, which is also its tab's unless the link names one.
func (d Draft) Name() string {
	return cmp.Or(ingest.Naming{}.Name(d.Table[strings.LastIndex(d.Table, ".")+1:]), "rows")
}

// Text returns the file.
func (d Draft) Text() []byte {
	const text = `# yaml-language-server: $schema=%s

google:
  credentials: %s

warehouses:
  main: %s

syncs:
  %s:
    table: %s
    spreadsheet: %s
    %s
    schedule: "*/15 * * * *"
`
	mode := "mode: overwrite  # no column tells one row from another; with an identifier, use upsert or mirror"
	if len(d.Identifier) > 0 {
		var parts []string
		for _, name := range d.Identifier {
			parts = append(parts, scalar(name))
		}
		list := strings.Join(parts, ", ")
		if len(parts) > 1 {
			list = "[" + list + "]"
		}
		mode = "identifier: " + list + "\n    mode: upsert  # mirror also deletes the rows that leave the table"
	}
	return fmt.Appendf(nil, text, SchemaFile, scalar(d.Credentials), scalar(d.Warehouse), scalar(d.Name()),
		scalar(d.Table), scalar(d.Spreadsheet), mode)
}

var needsNoQuotes = regexp.MustCompile(`^(\$\{\w+\}|[\w./][\w./@=?&#-]*(:[\w./][\w./@=?&#-]*)*)$`)

func scalar(text string) string {
	if needsNoQuotes.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
