package job

import (
	"context"
	"errors"
	"slices"

	"sheetsync/internal/config"
	"sheetsync/mapping"
	"sheetsync/mapping/ingest"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/value"
)

// Preview is the first rows of a job as they would land, in each of its tabs or tables.
type Preview struct {
	Tables   []PreviewTable `json:"tables"`
	Problems []string       `json:"problems"`
}

// PreviewTable is the first rows of one tab or table.
type PreviewTable struct {
	Name    string          `json:"name"`
	Columns []string        `json:"columns"`
	Types   []string        `json:"types,omitempty"` // of a table
	Rows    [][]PreviewCell `json:"rows"`
	More    bool            `json:"more"`

	// Of a table.
	Header  string           `json:"header,omitempty"` // the rows that were taken for it, in A1 form
	LeftOut []PreviewLeftOut `json:"left_out,omitempty"`
}

// PreviewLeftOut is some rows that are not loaded.
type PreviewLeftOut struct {
	Rows   string `json:"rows"`
	Reason string `json:"reason"`
	Label  string `json:"label"` // the first thing that they hold
}

// PreviewCell is one value.
type PreviewCell struct {
	Text string `json:"text"`
	Bad  bool   `json:"bad,omitempty"`
}

var errEnough = errors.New("the preview has its rows")

// Preview shows up to limit rows of a job, and changes nothing. For a sync it does not call Google.
func (r *Runner) Preview(ctx context.Context, job *config.Job, limit int) (Preview, error) {
	run := r.start(ctx, job)
	preview := run.previewSync
	if job.Import != nil {
		preview = run.previewImport
	}
	tables, err := preview(ctx, limit)
	report := run.finish(err)
	if err != nil {
		return Preview{}, errors.New(report.Error)
	}
	return Preview{tables, report.Problems}, nil
}

// Candidates reads the first rows of a sync's query, to propose an identifier.
func (r *Runner) Candidates(ctx context.Context, job *config.Job) (*mapping.Candidates, error) {
	const enough = 20_000
	candidates := &mapping.Candidates{}
	err := r.start(ctx, job).runModel(ctx, warehouse.Query, &sampler{candidates, enough})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, errors.New(r.file.Redact(err.Error()))
	}
	return candidates, nil
}

// sample takes the first rows of the sync's result, and reports whether it has more.
// It uses the job's time zone, since the spreadsheet's is not known without Google.
func (r *run) sample(
	ctx context.Context, spec mapping.Spec, call modelCall, limit int,
) (_ *mapping.Records, more bool, _ error) {
	feed, err := r.source(ctx, &spec, r.job.Zone, call)
	if err != nil {
		return nil, false, err
	}
	records := mapping.NewRecords(spec, r.job.Zone)
	err = feed(&sampler{consumer{records, func() error { return nil }}, limit})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, false, err
	}
	return records, err != nil, nil
}

// sampler passes on only some rows.
type sampler struct {
	model.Consumer
	left int
}

func (s *sampler) Row(values []value.Value) error {
	if s.left--; s.left < 0 {
		return errEnough
	}
	return s.Consumer.Row(values)
}

func (r *run) previewSync(ctx context.Context, limit int) ([]PreviewTable, error) {
	records, more, err := r.sample(ctx, r.target().Spec, warehouse.Query, limit)
	if err != nil {
		return nil, err
	}
	r.report.Details.Add(records.Problems()...)
	table := PreviewTable{Name: r.to.Tab, Columns: records.Headers(), Rows: [][]PreviewCell{}, More: more}
	for record := range records.Size().Rows {
		var row []PreviewCell
		for _, cell := range records.Cells(record) {
			row = append(row, PreviewCell{Text: cell.Entered()})
		}
		table.Rows = append(table.Rows, row)
	}
	return []PreviewTable{table}, nil
}

func (r *run) previewImport(ctx context.Context, limit int) (tables []PreviewTable, err error) {
	err = r.eachRoute(ctx, func(route route) error {
		t := &transfer{run: r, route: route}
		_, err := t.load(ctx, true, func() error {
			tables = append(tables, previewOf(route.table, t.rows, limit))
			t.addProblems(t.rows.Problems)
			if refusal := t.permit(); refusal != nil {
				r.report.Details.Add(problem.Failure(refusal).Foreseen())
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
func previewOf(name string, table *ingest.Table, limit int) PreviewTable {
	preview := PreviewTable{Name: name, Rows: [][]PreviewCell{}}
	for _, column := range table.Columns {
		preview.Columns = append(preview.Columns, column.Name)
		preview.Types = append(preview.Types, column.Kind.String())
	}
	if table.Header.Bottom > table.Header.Top {
		preview.Header = table.Header.String()
	}
	for _, left := range table.LeftOut {
		preview.LeftOut = append(preview.LeftOut, PreviewLeftOut{left.Rows.String(), left.Reason, left.Label})
	}
	rows := table.Len() + table.Rejected()
	for i := 0; i < rows && len(preview.Rows) < 2*limit; i++ {
		texts, bad := table.Shown(i)
		row := make([]PreviewCell, len(texts))
		for column, text := range texts {
			row[column] = PreviewCell{text, bad[column]}
		}
		if i < limit || slices.Contains(bad, true) {
			preview.Rows = append(preview.Rows, row)
		}
	}
	preview.More = len(preview.Rows) < rows
	return preview
}
