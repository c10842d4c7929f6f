package reconcile

import (
	"context"

	"sheetsync/mapping"
	"sheetsync/sink"
)

// Part is one of several tabs of a spreadsheet, and its records.
type Part struct {
	Target  *Target
	Records *mapping.Records
}

// ReadTogether spares some parts a read each, if their tabs fit one request. It reads their values, and then
// in full the tabs that those leave in doubt. Whatever goes wrong, a part's own read will meet again, and tell.
func ReadTogether(ctx context.Context, parts []Part) {
	var skimmed, doubtful []Part
	for _, part := range parts {
		switch t := part.Target; {
		case t.Tab() == nil:
		case mapping.MaySkim(part.Records, t.tab.Claim(t.Spec.Name)):
			skimmed = append(skimmed, part)
		default:
			doubtful = append(doubtful, part)
		}
	}
	if len(skimmed)+len(doubtful) < 2 {
		return
	}
	for i, content := range readEach(ctx, skimmed, sink.Values) {
		if t := skimmed[i].Target; content.Snapshot != nil {
			content.skim = mapping.NewSkim(skimmed[i].Records)
			content.skim.Sift(t.holding(content.Snapshot))
			if doubts, isPlain := content.skim.Doubts(); isPlain && doubts == nil {
				t.known = content
				continue
			}
		}
		doubtful = append(doubtful, skimmed[i])
	}
	for i, content := range readEach(ctx, doubtful, sink.Styled) {
		if t := doubtful[i].Target; content.Snapshot != nil {
			if _, lacksDisplay := mapping.Undisplayed(doubtful[i].Records, t.holding(content.Snapshot)); !lacksDisplay {
				t.known = content
			}
		}
	}
}

func readEach(ctx context.Context, parts []Part, detail sink.Detail) []Content {
	if len(parts) == 0 {
		return nil
	}
	var tabs []*sink.Tab
	for _, part := range parts {
		tabs = append(tabs, part.Target.tab)
	}
	views, _ := parts[0].Target.book.ReadTogether(ctx, tabs, detail) // without a view, a part reads for itself
	contents := make([]Content, len(parts))
	for i, tab := range tabs {
		if view, wasRead := views[tab]; wasRead {
			contents[i] = Content{Snapshot: tab.Blank(), isStyled: detail == sink.Styled}
			contents[i].Merge(view)
		}
	}
	return contents
}
