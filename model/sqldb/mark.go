package sqldb

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"sheetsync/model/value"
)

// The mark is a stored format. It stands in the comment of a table that sheetsync owns,
// and lists a digest of each column that an import fills: MySQL's comments are short.
const (
	markPrefix = "Imported by sheetsync, columns:"
	digestSize = 4
)

// MarkPattern finds the mark in a text.
var MarkPattern = regexp.MustCompile(regexp.QuoteMeta(markPrefix) + `\[([\w-]*)\]`)

func digest(column string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(column)))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:digestSize]
}

// readMark notes in a table what the mark in its comment says, if there is one.
func readMark(comment string, table *value.Table) {
	mark := MarkPattern.FindStringSubmatch(comment)
	if mark == nil {
		return
	}
	table.Owned = true
	imported := map[string]bool{}
	for part := range slices.Chunk([]byte(mark[1]), digestSize) {
		imported[string(part)] = true
	}
	for i, column := range table.Columns {
		table.Columns[i].Imported = imported[digest(column.Name)]
	}
}

// withMark returns a comment with the mark for these columns. What people wrote in it stays.
func withMark(comment string, columns []value.Column) string {
	var digests []string
	for _, column := range columns {
		if column.Imported {
			digests = append(digests, digest(column.Name))
		}
	}
	slices.Sort(digests)
	mark := markPrefix + "[" + strings.Join(digests, "") + "]"
	if MarkPattern.MatchString(comment) {
		return MarkPattern.ReplaceAllLiteralString(comment, mark)
	}
	return strings.TrimSpace(comment + "\n" + mark)
}
