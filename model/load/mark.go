package load

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sheetsync/model/value"
)

// The mark is a stored format. It stands in the comment of a table that sheetsync owns, and uses digests, since
// MySQL's comments are short. Version 1 lists the columns that an import fills. Version 2 adds the origin of each:
//
//	Imported by sheetsync, columns:[pWFFTJRI] v2:[pWFF pWFF 47DE,TJRI TJRI pWFF blank]
//
// An origin is the column, its header, its neighbour and, if the header does not tell it apart,
// its first values, its rank and how many there are. "blank" says that it has never held a value,
// and "seconds" that it holds durations, which some warehouses have no type for.
const (
	markPrefix  = "Imported by sheetsync, columns:"
	digestSize  = 4
	longestMark = 2000
)

var markPattern = regexp.MustCompile(regexp.QuoteMeta(markPrefix) + `\[([\w-]*)\](?: v2:(\[[\w ,-]*\]))?`)

func digest(column string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(column)))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:digestSize]
}

// MarkIn returns the mark that a text has, or "".
func MarkIn(text string) string { return markPattern.FindString(text) }

// readMark notes in a table what the mark in its comment says, if there is one.
func readMark(comment string, table *value.Table) {
	mark := markPattern.FindStringSubmatch(comment)
	if mark == nil {
		return
	}
	table.Owned = true
	table.HasOrigins = mark[2] != ""
	imported := map[string]bool{}
	for part := range slices.Chunk([]byte(mark[1]), digestSize) {
		imported[string(part)] = true
	}
	origins := map[string]string{}
	for entry := range strings.SplitSeq(strings.Trim(mark[2], "[]"), ",") {
		column, origin, _ := strings.Cut(entry, " ")
		origins[column] = origin
	}
	for i := range table.Columns {
		c := &table.Columns[i]
		c.Imported = imported[digest(c.Name)]
		origin, isSeconds := strings.CutSuffix(origins[digest(c.Name)], "seconds")
		if isSeconds && c.Kind == value.Decimal {
			c.Kind = value.Duration
		}
		origin, c.IsUntyped = strings.CutSuffix(origin, "blank")
		o := &c.Origin
		_, _ = fmt.Sscan(origin, &o.Header, &o.Neighbour, &o.Values, &o.Rank, &o.Of) // as many as it has
	}
}

// withMark returns a comment with the mark for these columns. What people wrote in it stays.
func withMark(comment string, columns []value.Column) string {
	var digests, origins, needed []string
	for _, column := range columns {
		if column.Imported {
			digests = append(digests, digest(column.Name))
		}
		origins = append(origins, originOf(column))
		if column.Origin.Of > 0 || column.Kind == value.Duration {
			needed = append(needed, originOf(column))
		}
	}
	slices.Sort(digests)
	var marked string
	// In a very wide table, the columns that their names tell apart do without.
	for _, origins := range [][]string{origins, needed, nil} {
		slices.Sort(origins)
		mark := fmt.Sprintf("%s[%s] v2:[%s]", markPrefix, strings.Join(digests, ""), strings.Join(origins, ","))
		if marked = strings.TrimSpace(comment + "\n" + mark); markPattern.MatchString(comment) {
			marked = markPattern.ReplaceAllLiteralString(comment, mark)
		}
		if len(marked) <= longestMark {
			break
		}
	}
	return marked
}

func originOf(column value.Column) string {
	o := column.Origin
	text := strings.Join([]string{digest(column.Name), o.Header, o.Neighbour}, " ")
	if o.Of > 0 {
		text += fmt.Sprintf(" %s %d %d", o.Values, o.Rank, o.Of)
	}
	if column.IsUntyped {
		text += " blank"
	}
	if column.Kind == value.Duration {
		text += " seconds"
	}
	return strings.Join(strings.Fields(text), " ")
}
