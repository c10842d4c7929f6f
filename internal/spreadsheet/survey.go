package spreadsheet

import (
	"cmp"
	"context"
	"slices"

	"sheetsync/internal/config"
	"sheetsync/mapping/claim"
	"sheetsync/sink"
)

// Listed is a file that a sync has made, and who can open it. Its JSON is what --json prints.
type Listed struct {
	Job        string        `json:"job"`      // empty if the file no longer says
	IsOrphaned bool          `json:"orphaned"` // that job is no longer in the config file
	Part       string        `json:"part,omitempty"`
	Name       string        `json:"name"`
	URL        string        `json:"url"`
	IsTrashed  bool          `json:"trashed"`
	Access     []sink.Reader `json:"access"`
	Error      string        `json:"error,omitempty"`
}

// Survey lists the files that some syncs have made or, without names, that any has.
func Survey(ctx context.Context, session *sink.Session, file *config.File, names []string) ([]Listed, error) {
	files, err := session.Drive().AllMade(ctx)
	listed := []Listed{}
	for _, made := range files {
		if names == nil || made.IsMadeBy(names...) {
			listed = append(listed, survey(ctx, session, file, made, names))
		}
	}
	slices.SortStableFunc(listed, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Name, b.Name))
	})
	return listed, cmp.Or(err, context.Cause(ctx))
}

func survey(ctx context.Context, session *sink.Session, file *config.File, made sink.File, names []string) Listed {
	listed := Listed{Name: made.Title, URL: sink.Link(made.ID), IsTrashed: made.IsTrashed, Access: []sink.Reader{}}
	book, err := session.Open(ctx, made.ID)
	var sharing *sink.Sharing
	if err == nil {
		sharing, err = book.Sharing(ctx)
	}
	if err != nil {
		listed.Error = file.Redact(err.Error())
	} else {
		listed.Access, names = sharing.Readers(), slices.Concat(names, claimants(book))
	}
	for _, name := range names {
		if made.IsMadeBy(name) {
			listed.Job = name
		}
	}
	listed.IsOrphaned = true
	for _, sync := range file.Syncs {
		if made.IsMadeBy(sync.Names()...) {
			listed.Job, listed.IsOrphaned = sync.Name, false
		}
	}
	if own := Claims(book, listed.Job); own != nil {
		listed.Part = own[0].Part
	}
	return listed
}

// claimants returns the names of the syncs that write a spreadsheet.
func claimants(book *sink.Book) (names []string) {
	for _, tab := range book.Tabs {
		_, claims := claim.Read(tab.Properties, "")
		for _, c := range claims {
			names = append(names, c.Sync)
		}
	}
	return names
}
