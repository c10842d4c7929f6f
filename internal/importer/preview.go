package importer

import (
	"context"
	"errors"
	"slices"

	"sheetsync/internal/report"
	"sheetsync/internal/run"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
)

var errEnough = errors.New("the preview has its rows")

// Preview shows up to limit rows of each of an import's tables, and changes nothing.
func Preview(ctx context.Context, started *run.Run, limit int) (tables []report.PreviewTable, err error) {
	r := newImportRun(started)
	err = r.eachRoute(ctx, func(route route) error {
		t := &transfer{importRun: r, route: route}
		_, err := t.load(ctx, true, func() error {
			tables = append(tables, previewOf(route.table, t.rows, limit))
			t.addProblems(t.rows.Problems)
			if refusal := t.permit(); refusal != nil {
				r.Report.Details.Add(problem.Failure(refusal).Foreseen())
			}
			return errEnough
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	})
	return tables, err
}

// previewOf shows the first rows, and as many again of the later ones that have bad cells.
func previewOf(name string, table *ingest.Table, limit int) report.PreviewTable {
	preview := report.PreviewTable{Name: name, Rows: [][]report.PreviewCell{}}
	for _, column := range table.Columns {
		preview.Columns = append(preview.Columns, column.Name)
		preview.Types = append(preview.Types, column.Kind.String())
	}
	if table.Header.Bottom > table.Header.Top {
		preview.Header = table.Header.String()
	}
	for _, left := range table.LeftOut {
		preview.LeftOut = append(preview.LeftOut, report.PreviewLeftOut{
			Rows: left.Rows.String(), Reason: left.Reason, Label: left.Label,
		})
	}
	rows := table.Len() + table.Rejected()
	for i := 0; i < rows && len(preview.Rows) < 2*limit; i++ {
		texts, bad := table.Shown(i)
		row := make([]report.PreviewCell, len(texts))
		for column, text := range texts {
			row[column] = report.PreviewCell{Text: text, Bad: bad[column]}
		}
		if i < limit || slices.Contains(bad, true) {
			preview.Rows = append(preview.Rows, row)
		}
	}
	preview.More = len(preview.Rows) < rows
	return preview
}
