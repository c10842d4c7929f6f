package probe

import (
	"context"
	"strings"

	"sheetsync/sink"
	"sheetsync/sink/grid"
)

var holderChecks = []Check{
	{
		"named_ranges", "A named range grows by a row inside it, moves with its rows, and can be given more.",
		"A named range over the records may miss new rows. Give it whole columns.", namedRanges,
	},
	{
		"highlights", "A conditional format grows by a row inside it, moves with its rows, and can be given more.",
		"A conditional format may miss new rows, or runs that add rows fail. Give it whole columns.", highlights,
	},
}

const heldRange = `{"sheetId":$ID,"startRowIndex":1,"endRowIndex":4,"startColumnIndex":1,"endColumnIndex":2}`

func namedRanges(ctx context.Context, s *Scratch) {
	const name = "sheetsync_doctor_$ID"
	s.send(ctx, `{"addNamedRange":{"namedRange":{"namedRangeId":"id-`+name+`","name":"`+name+`",`+
		`"range":`+heldRange+`}}}`)
	followsRows(ctx, s)
	// It would outlast its tab. If it has not been made, there is nothing to tell.
	_ = s.try(context.WithoutCancel(ctx), `{"deleteNamedRange":{"namedRangeId":"id-`+name+`"}}`)
}

func highlights(ctx context.Context, s *Scratch) {
	s.send(ctx, `{"addConditionalFormatRule":{"rule":{"ranges":[`+heldRange+`],"booleanRule":{"condition":`+
		`{"type":"NUMBER_GREATER","values":[{"userEnteredValue":"1"}]},"format":{"textFormat":{"bold":true}}}}}}`)
	followsRows(ctx, s)
}

// followsRows moves rows under the tab's one holder, and then stretches that as a sync does.
func followsRows(ctx context.Context, s *Scratch) {
	expect := func(cells string) (tab *sink.Tab, held grid.Remote) {
		_, tab = s.open(ctx)
		all := tab.Held()
		if len(all) == 1 {
			held = all[0]
		}
		s.Expect(strings.HasSuffix(held.Text, "!"+cells), "it has %d ranges, of which none is %s", len(all), cells)
		return tab, held
	}
	s.send(ctx, insertRow(2, true), insertRow(0, false))
	tab, held := expect("B3:B6")

	plan, longer := changes(grid.Insert, 6, []grid.Cell{grid.NumberCell(1)}), held
	longer.Text = strings.TrimSuffix(held.Text, "6") + "7"
	plan.Elsewhere = []grid.Rewritten{{Old: &held, New: &longer}}
	s.Do(func() error { return sink.CheckRemote(ctx, tab, plan.Elsewhere) })
	s.write(ctx, tab, plan)
	expect("B3:B7")
}
