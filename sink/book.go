package sink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

const (
	propertyFields = "properties(sheetId,title,sheetType,hidden,gridProperties(rowCount,columnCount,frozenRowCount))"
	metadataFields = "developerMetadata(metadataId,metadataKey,metadataValue)"
	lockFields     = "protectedRanges(protectedRangeId,description,range,unprotectedRanges,warningOnly," +
		"requestingUserCanEdit)"
	tableFields = "tables(tableId,name,range,rowsProperties(footerColorStyle)," +
		"columnProperties(columnIndex,columnType))"
	tabFields = propertyFields + "," + metadataFields + "," + lockFields + "," + tableFields +
		",basicFilter(range),merges,charts(chartId)"
	bookFields = "properties(title,timeZone,locale)," + metadataFields + ",namedRanges(name,range)," +
		"sheets(" + tabFields + ")"
)

// Book is a spreadsheet's properties at the moment that it was opened.
type Book struct {
	ID    string
	Title string
	Zone  *time.Location
	// DecimalComma is that of the locale, whose formulas then have ; between arguments.
	DecimalComma bool
	Tabs         []*Tab
	Ranges       []NamedRange // and native Tables

	session       *Session
	usedIDs       map[int64]bool // of all its metadata
	ownIDs        []int64        // of that which is sheetsync's
	grants        []grantRecord
	hidesComments bool // from the account
}

// NamedRange is cells that people have given a name.
type NamedRange struct {
	Name  string
	TabID int64
	Area  grid.Area
}

// Tab is one tab of a Book. Reads and writes keep it up to date.
type Tab struct {
	ID int64
	grid.Properties
	Size     grid.Size
	IsGrid   bool // and not a chart or a connected sheet
	IsHidden bool
	Missing  bool // its first batch will make it

	book     *Book
	metadata metadata
	resized  bool // someone else has added or deleted rows
	reserved int  // rows whose room the next batch must prove
}

// Open reads a spreadsheet's properties: its tabs, time zone and markers.
func (s *Session) Open(ctx context.Context, id string) (*Book, error) {
	var found *sheets.Spreadsheet
	err := s.read(ctx, id, func(ctx context.Context, api *sheets.SpreadsheetsService) (err error) {
		found, err = api.Get(id).Fields(bookFields).Context(ctx).Do()
		return err
	})
	if err != nil {
		return nil, err
	}
	properties := cmp.Or(found.Properties, &sheets.SpreadsheetProperties{})
	book := &Book{ID: id, Title: properties.Title, session: s, usedIDs: map[int64]bool{}}
	if book.Zone, err = parseZone(properties.TimeZone); err != nil {
		return nil, fmt.Errorf("the spreadsheet's time zone %q is not known here; "+
			"choose another under File > Settings", properties.TimeZone)
	}
	book.DecimalComma = hasDecimalComma(properties.Locale)
	entries := found.DeveloperMetadata
	for _, sheet := range found.Sheets {
		tab := &Tab{book: book}
		tab.IsFiltered = sheet.BasicFilter != nil
		tab.Protections, tab.Warnings = protectionsOf(sheet.ProtectedRanges), warningsOf(sheet.ProtectedRanges)
		tab.DecimalComma = book.DecimalComma
		tab.HasCharts = len(sheet.Charts) > 0
		tab.update(sheet.Properties)
		tab.Merges = mergesOf(sheet.Merges, tab.Size)
		tab.Tables = tablesOf(sheet.Tables)
		for _, table := range tab.Tables {
			book.Ranges = append(book.Ranges, NamedRange{table.Name, tab.ID, table.Area})
		}
		tab.metadata = parseMetadata(tab.ID, sheet.DeveloperMetadata)
		book.Tabs = append(book.Tabs, tab)
		entries = append(entries, sheet.DeveloperMetadata...)
	}
	for _, named := range found.NamedRanges {
		if named.Range != nil {
			book.Ranges = append(book.Ranges, NamedRange{named.Name, named.Range.SheetId, areaOf(named.Range)})
		}
	}
	for _, entry := range entries {
		book.usedIDs[entry.MetadataId] = true
		if strings.HasPrefix(entry.MetadataKey, "sheetsync.") {
			book.ownIDs = append(book.ownIDs, entry.MetadataId)
		}
		if record, isOwn := parseGrant(id, entry); isOwn {
			book.grants = append(book.grants, record)
		}
	}
	return book, nil
}

// Unmade stands in a dry run for a spreadsheet that a real run would create.
func (s *Session) Unmade(zone *time.Location) *Book { return &Book{Zone: zone, session: s} }

func hasDecimalComma(locale string) bool {
	return strings.Contains(message.NewPrinter(language.Make(locale)).Sprint(0.5), ",")
}

// parseZone reads a zone's name, or the GMT-07:00 that Google gives for one that it has no name for.
func parseZone(name string) (*time.Location, error) {
	if t, err := time.Parse("GMT-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	return time.LoadLocation(name)
}

func (t *Tab) update(properties *sheets.SheetProperties) {
	size := cmp.Or(properties.GridProperties, &sheets.GridProperties{})
	t.ID = properties.SheetId
	t.Title = properties.Title
	t.Missing = false
	t.IsHidden = properties.Hidden
	t.IsGrid = properties.GridProperties != nil && cmp.Or(properties.SheetType, "GRID") == "GRID"
	t.Size = grid.Size{Rows: int(size.RowCount), Columns: int(size.ColumnCount)}
	t.Frozen = int(size.FrozenRowCount)
}

// observe takes the properties that a reply shows. Of the Tables, it has only those that its ranges overlap.
func (t *Tab) observe(sheet replySheet) {
	expected := t.Size
	t.update(sheet.Properties)
	t.resized = t.resized || t.Size != expected
	seen := grid.Properties{Tables: tablesOf(sheet.Tables)}
	isSeen := func(table grid.NativeTable) bool { return seen.Table(table.ID).ID != "" }
	t.Tables = slices.Concat(seen.Tables, slices.DeleteFunc(slices.Clone(t.Tables), isSeen))
}

// WasResized reports whether anyone else has changed the tab's size since it was last asked.
func (t *Tab) WasResized() bool {
	resized := t.resized
	t.resized = false
	return resized
}

// Find returns the first tab that fits, or nil.
func (b *Book) Find(fits func(*Tab) bool) *Tab {
	if i := slices.IndexFunc(b.Tabs, fits); i >= 0 {
		return b.Tabs[i]
	}
	return nil
}

// ByID returns the tab that a link's gid names, or nil.
func (b *Book) ByID(id int64) *Tab { return b.Find(func(t *Tab) bool { return t.ID == id }) }

// ByTitle returns the tab of that name, whatever its letter case and outer spaces, or nil.
func (b *Book) ByTitle(title string) *Tab {
	return cmp.Or(
		b.Find(func(t *Tab) bool { return t.Title == title }),
		b.Find(func(t *Tab) bool { return SameTitle(t.Title, title) }))
}

// SameTitle reports whether two names mean one tab.
func SameTitle(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// Titles lists the tabs' names.
func (b *Book) Titles() []string {
	titles := make([]string, len(b.Tabs))
	for i, tab := range b.Tabs {
		titles[i] = tab.Title
	}
	return titles
}

// NewTab returns a tab that does not exist yet.
func (b *Book) NewTab(title string, size grid.Size) *Tab {
	return &Tab{
		ID:         newID(),
		Properties: grid.Properties{Title: strings.TrimSpace(title), DecimalComma: b.DecimalComma},
		Size:       size,
		IsGrid:     true,
		Missing:    true,
		book:       b,
	}
}

// Blank returns a snapshot of the tab without any of its cells.
func (t *Tab) Blank() *grid.Snapshot { return &grid.Snapshot{Size: t.Size, Properties: t.Properties} }

// URL is the spreadsheet's link.
func (b *Book) URL() string { return Link(b.ID) }

// Link returns the link of the spreadsheet with an ID.
func Link(id string) string { return "https://docs.google.com/spreadsheets/d/" + id + "/edit" }

// Session is the one that opened the tab.
func (t *Tab) Session() *Session { return t.book.session }

// Zone is the spreadsheet's time zone.
func (t *Tab) Zone() *time.Location { return t.book.Zone }

// URL is the tab's link.
func (t *Tab) URL() string {
	if t.Missing {
		return t.book.URL()
	}
	return fmt.Sprintf("%s#gid=%d", t.book.URL(), t.ID)
}

// differs reports whether t, as a later opening shows it, has changed in a way that can make a request invalid.
func (t *Tab) differs(later *Book) bool {
	if t.Missing {
		return later.ByTitle(t.Title) != nil
	}
	now := later.ByID(t.ID)
	return now == nil || now.Title != t.Title || now.Size != t.Size
}
