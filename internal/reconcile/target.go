package reconcile

import (
	"context"
	"time"

	"sheetsync/mapping"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Target is the tab that a sync writes. It is found anew each time that the spreadsheet is opened.
type Target struct {
	Session  *sink.Session
	OpenBook func(context.Context) (*sink.Book, error)
	Spec     mapping.Spec
	GID      *int64      // in place of the spec's name for the tab
	IsDated  bool        // the tab's name has a date in it
	Siblings *grid.Claim // what all the parts of a split have had, together
	SmallTab int         // up to how many synced cells it is always read in full; 0 for the usual number

	book  *sink.Book
	tab   *sink.Tab // nil while it is missing and its size is not known
	ahead Content   // its values, if they were read while the result came in
	known Content   // all that the next round needs, if that was read along with other tabs
}

// Open reads the spreadsheet's properties, and finds the tab if it is there.
func (t *Target) Open(ctx context.Context) error {
	book, err := t.OpenBook(ctx)
	if err != nil {
		return err
	}
	return t.Use(book)
}

// Use is Open, for a spreadsheet that has been opened already.
func (t *Target) Use(book *sink.Book) (err error) {
	t.book = book
	t.ahead, t.known = Content{}, Content{}
	if t.tab, err = t.find(); err != nil {
		return err
	}
	t.Spec.Precedent = mapping.AmongSiblings(t.precedent(), t.Siblings)
	t.Spec.DecimalComma = book.DecimalComma
	switch {
	case t.tab == nil && t.GID != nil:
		return problem.NoSuchGID(*t.GID)
	case t.tab == nil && !t.Spec.Mode.Adds:
		return problem.NoTabToUpdate(t.Spec.Tab, book.Titles())
	case t.tab != nil && !t.tab.IsGrid:
		return problem.NoCellsToWrite(t.tab.Title)
	}
	return nil
}

// Tab returns the tab, or nil if there is none to write yet.
func (t *Target) Tab() *sink.Tab {
	if t.tab == nil || t.tab.Missing || !t.tab.IsGrid {
		return nil
	}
	return t.tab
}

// IsUnmade reports whether the sync has yet to make its tab, or to write the first thing in it.
func (t *Target) IsUnmade(ctx context.Context) bool {
	if t.Tab() == nil || t.tab.Claim(t.Spec.Name) != nil {
		return t.tab == nil
	}
	top := t.tab.Blank()
	return t.readInto(ctx, top, nil, grid.WholeRows(0, layout.HeaderRows)) == nil && top.Width() == 0
}

// CopyTemplate makes the tab as a copy of another, if it is missing.
func (t *Target) CopyTemplate(ctx context.Context, title string, dryRun bool) error {
	template := t.book.ByTitle(title)
	switch {
	case t.Tab() != nil || t.book.ID == "":
		return nil
	case template == nil || !template.IsGrid:
		return problem.NoTemplateTab(title, t.book.Titles())
	case template.Claim(t.Spec.Name) != nil:
		return problem.TemplateTabSynced(title)
	case dryRun:
		return nil
	}
	if err := template.Duplicate(ctx, t.Spec.Tab); err != nil {
		return err
	}
	return t.Open(ctx)
}

// Book is the spreadsheet, as it was last opened.
func (t *Target) Book() *sink.Book { return t.book }

// Zone is the spreadsheet's time zone.
func (t *Target) Zone() *time.Location { return t.book.Zone }

// Room is what the other tabs leave for this one.
func (t *Target) Room() grid.Room { return t.book.Room(t.tab) }

// planTab gives a missing tab its size: one row more than the header, since
// a tab cannot have only frozen rows, and new rows take that row's plain style.
func (t *Target) planTab(records *mapping.Records) {
	if t.tab == nil {
		start := t.Spec.Start
		t.tab = t.book.NewTab(t.Spec.Tab,
			grid.Size{Rows: start.Row + 2, Columns: start.Column + records.Size().Columns})
	}
}

// holding returns the tab as mapping sees it, given its content.
func (t *Target) holding(content *grid.Snapshot) mapping.Tab {
	return mapping.Tab{Snapshot: content, Claim: t.tab.Claim(t.Spec.Name), Others: t.otherClaims()}
}

func (t *Target) bounds(stamp *Stamp) mapping.Bounds {
	bounds := mapping.Bounds{Account: t.Session.Account(), Room: t.Room(), IsNew: t.tab.Missing}
	if stamp != nil && t.stampTab(*stamp) == t.tab {
		bounds.Stamp = &stamp.At
	}
	return bounds
}

// untilStill repeats a step, for as long as a change to the tab cuts it short.
func (t *Target) untilStill(ctx context.Context, step func() error) error {
	return UntilStill(ctx, t.Session, step, t.Open)
}

// CheckHeader fails if the top of the tab shows that a run would.
func (t *Target) CheckHeader(ctx context.Context, records *mapping.Records) error {
	return t.untilStill(ctx, func() error {
		if t.Tab() == nil {
			return nil
		}
		top, err := t.readTop(ctx, records)
		if err != nil {
			return err
		}
		if err := t.readDisplays(ctx, records, top); err != nil {
			return err
		}
		return mapping.CheckHeader(records, t.holding(top))
	})
}

// Narrow reads the tab, and drops the records that match none of its rows.
func (t *Target) Narrow(ctx context.Context, records *mapping.Records) error {
	return t.untilStill(ctx, func() error {
		content, err := t.readAll(ctx, records)
		if err != nil {
			return err
		}
		return records.Narrow(t.holding(content.Snapshot))
	})
}
