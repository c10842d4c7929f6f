package integration

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/sheets/v4"

	"sheetsync/integration/stage"
	"sheetsync/integration/testdb"
	"sheetsync/internal/config"
)

var (
	liveCredentials = flag.String("credentials", "", "check Google itself, with this service account's key")
	liveSpreadsheet = flag.String("spreadsheet", "book", "in this scratch spreadsheet")
)

// scratch is a tab of five rows by three columns, made for one check through Google's plain client.
type scratch struct {
	t     *testing.T
	api   *sheets.SpreadsheetsService
	book  string
	id    int64
	title string
	pause time.Duration // before each request, to stay under the quota
}

func (s *scratch) send(requests ...*sheets.Request) (*sheets.BatchUpdateSpreadsheetResponse, error) {
	time.Sleep(s.pause)
	return s.api.BatchUpdate(s.book, &sheets.BatchUpdateSpreadsheetRequest{Requests: requests}).Do()
}

func (s *scratch) must(requests ...*sheets.Request) *sheets.BatchUpdateSpreadsheetResponse {
	s.t.Helper()
	reply, err := s.send(requests...)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply
}

func (s *scratch) refused(requests ...*sheets.Request) {
	s.t.Helper()
	if _, err := s.send(requests...); !isBadRequest(err) {
		s.t.Errorf("got %v, want a 400", err)
	}
}

// read returns a tab with the cells of a range.
func (s *scratch) read(title, cells string) *sheets.Sheet {
	s.t.Helper()
	time.Sleep(s.pause)
	book, err := s.api.Get(s.book).Ranges(fmt.Sprintf("'%s'!%s", title, cells)).IncludeGridData(true).Do()
	if err != nil {
		s.t.Fatal(err)
	}
	return book.Sheets[0]
}

func (s *scratch) cell(address string) *sheets.CellData {
	s.t.Helper()
	if rows := s.read(s.title, address).Data[0].RowData; len(rows) > 0 && len(rows[0].Values) > 0 {
		return rows[0].Values[0]
	}
	return &sheets.CellData{}
}

func (s *scratch) write(row int64, fields string, cell *sheets.CellData) *sheets.Request {
	return &sheets.Request{UpdateCells: &sheets.UpdateCellsRequest{
		Start: &sheets.GridCoordinate{
			SheetId:  s.id,
			RowIndex: row,
		},
		Fields: fields,
		Rows:   []*sheets.RowData{{Values: []*sheets.CellData{cell}}},
	}}
}

func (s *scratch) text(row int64, text string) *sheets.Request {
	return s.write(row, "userEnteredValue",
		&sheets.CellData{UserEnteredValue: &sheets.ExtendedValue{StringValue: &text}})
}

func (s *scratch) percent(row int64) *sheets.Request {
	format := &sheets.CellFormat{NumberFormat: &sheets.NumberFormat{Type: "PERCENT", Pattern: "0%"}}
	return s.write(row, "userEnteredFormat.numberFormat", &sheets.CellData{UserEnteredFormat: format})
}

func (s *scratch) marker(token string) *sheets.Request {
	return &sheets.Request{
		CreateDeveloperMetadata: &sheets.CreateDeveloperMetadataRequest{DeveloperMetadata: &sheets.DeveloperMetadata{
			MetadataId:    s.id,
			MetadataKey:   "check",
			MetadataValue: token,
			Visibility:    "DOCUMENT",
			Location:      &sheets.DeveloperMetadataLocation{SheetId: s.id},
		}},
	}
}

func (s *scratch) insert(row int64, inherit bool) *sheets.Request {
	return &sheets.Request{InsertDimension: &sheets.InsertDimensionRequest{
		Range: &sheets.DimensionRange{
			SheetId:    s.id,
			Dimension:  "ROWS",
			StartIndex: row,
			EndIndex:   row + 1,
		},
		InheritFromBefore: inherit,
	}}
}

func (s *scratch) deleteLater(id int64) {
	s.t.Cleanup(func() { s.must(&sheets.Request{DeleteSheet: &sheets.DeleteSheetRequest{SheetId: id}}) })
}

func isBadRequest(err error) bool {
	answer, ok := errors.AsType[*googleapi.Error](err)
	return ok && answer.Code == http.StatusBadRequest
}

func hasFormat(cell *sheets.CellData) bool {
	return cell.UserEnteredFormat != nil && cell.UserEnteredFormat.NumberFormat != nil &&
		cell.UserEnteredFormat.NumberFormat.Pattern == "0%"
}

// assumptions are what the write protocol rests on.
var assumptions = map[string]func(*testing.T, *scratch){
	"a used marker id aborts the whole batch": func(t *testing.T, s *scratch) {
		s.must(s.marker("first"))
		s.refused(s.text(0, "late"), s.marker("second"))
		stage.Want(t, "the cell", s.cell("A1").FormattedValue, "")
	},
	"of racing batches, one applies": func(t *testing.T, s *scratch) {
		var racers sync.WaitGroup
		errs := make([]error, 6)
		for i := range errs {
			racers.Go(
				func() { _, errs[i] = s.send(s.marker(fmt.Sprint(i)), s.insert(1, true), s.text(1, fmt.Sprint(i))) })
		}
		racers.Wait()
		tab, winner := s.read(s.title, "A2"), fmt.Sprint(slices.Index(errs, nil))
		stage.Want(t, "rows", tab.Properties.GridProperties.RowCount, 6)
		stage.Want(t, "markers", len(tab.DeveloperMetadata), 1)
		stage.Want(t, "the winner's token and cell", tab.DeveloperMetadata[0].MetadataValue+s.cell("A2").FormattedValue,
			winner+winner)
	},
	"a pruned marker's id is free again": func(_ *testing.T, s *scratch) {
		prune := &sheets.Request{DeleteDeveloperMetadata: &sheets.DeleteDeveloperMetadataRequest{
			DataFilter: &sheets.DataFilter{DeveloperMetadataLookup: &sheets.DeveloperMetadataLookup{MetadataId: s.id}},
		}}
		s.must(prune, s.marker("first"))
		s.must(prune)
		s.must(s.marker("second"))
	},
	"a used title is refused in any letter case": func(_ *testing.T, s *scratch) {
		s.refused(
			&sheets.Request{
				AddSheet: &sheets.AddSheetRequest{Properties: &sheets.SheetProperties{Title: strings.ToLower(s.title)}},
			},
		)
	},
	"an inserted row pushes down what stood there, and takes one neighbour's format": func(t *testing.T, s *scratch) {
		s.must(s.percent(0), s.text(1, "typed"))
		s.must(s.insert(1, false), s.insert(1, true))
		stage.Want(t, "formats from above and below", [2]bool{hasFormat(s.cell("A2")), hasFormat(s.cell("A3"))},
			[2]bool{true, false})
		stage.Want(t, "what was typed", s.cell("A4").FormattedValue, "typed")
		s.refused(s.insert(7, false))
		s.must(s.insert(7, true))
	},
	"a value keeps the cell's format, and an empty one clears it": func(t *testing.T, s *scratch) {
		s.must(s.percent(0), s.text(0, "x"))
		s.must(s.write(0, "userEnteredValue", &sheets.CellData{}))
		cell := s.cell("A1")
		stage.Want(t, "format and no value", hasFormat(cell) && cell.EffectiveValue == nil, true)
	},
	"text comes back as it was sent": func(t *testing.T, s *scratch) {
		for _, text := range []string{"'quoted", "=1+1", "007", "TRUE", " a\r\nb "} {
			s.must(s.text(0, text))
			if v := s.cell("A1").EffectiveValue; v == nil || v.StringValue == nil || *v.StringValue != text {
				t.Errorf("%q came back as %+v", text, v)
			}
		}
	},
	"a write past the grid is refused, and a read is clipped": func(t *testing.T, s *scratch) {
		s.refused(s.text(5, "x"))
		s.must(s.text(4, "x"))
		stage.Want(t, "the first row read", s.read(s.title, "A5:C9").Data[0].StartRow, 4)
	},
	"the reply shows the cells after the write": func(t *testing.T, s *scratch) {
		reply, err := s.api.BatchUpdate(s.book, &sheets.BatchUpdateSpreadsheetRequest{
			Requests: []*sheets.Request{
				s.text(2, "new"),
			},
			IncludeSpreadsheetInResponse: true,
			ResponseRanges:               []string{"'" + s.title + "'!A3:A"},
		}).Fields("updatedSpreadsheet(sheets(data(startRow,rowData(values(effectiveValue)))))").Do()
		if err != nil {
			t.Fatal(err)
		}
		data := reply.UpdatedSpreadsheet.Sheets[0].Data[0]
		stage.Want(t, "row and value", fmt.Sprint(data.StartRow, *data.RowData[0].Values[0].EffectiveValue.StringValue),
			"2new")
	},
	"a duplicated tab shares no metadata id with its source": func(t *testing.T, s *scratch) {
		s.must(
			s.marker("original"),
			&sheets.Request{
				DuplicateSheet: &sheets.DuplicateSheetRequest{SourceSheetId: s.id, NewSheetName: s.title + " copy"},
			},
		)
		duplicate := s.read(s.title+" copy", "A1")
		s.deleteLater(duplicate.Properties.SheetId)
		t.Logf("the duplicate has %d pieces of metadata", len(duplicate.DeveloperMetadata))
		stage.Want(
			t,
			"a shared id",
			slices.ContainsFunc(duplicate.DeveloperMetadata,
				func(m *sheets.DeveloperMetadata) bool { return m.MetadataId == s.id }),
			false,
		)
	},
}

// TestLive checks sheetsim or, given -credentials and -spreadsheet, Google itself.
func TestLive(t *testing.T) {
	t.Parallel()
	s := stage.New(t, testdb.SQLite(t))
	endpoint, pause := s.URL, time.Duration(0)
	if *liveCredentials != "" {
		endpoint, pause = "https://sheets.googleapis.com", 1100*time.Millisecond
		s.Write("key.json", string(stage.ReadFile(t, *liveCredentials)))
		s.Env = append(os.Environ(), s.Env...) // for a proxy, or private certificates
	}
	link, err := config.ParseLink(*liveSpreadsheet)
	key, keyErr := google.JWTConfigFromJSON(stage.ReadFile(t, filepath.Join(s.Dir, "key.json")),
		sheets.SpreadsheetsScope)
	if err = errors.Join(err, keyErr); err != nil {
		t.Fatal(err)
	}
	ctx := context.WithoutCancel(t.Context()) // so that the tabs can be deleted afterwards
	service, err := sheets.NewService(ctx, option.WithHTTPClient(key.Client(ctx)), option.WithEndpoint(endpoint+"/"))
	if err != nil {
		t.Fatal(err)
	}
	newScratch := func(t *testing.T) *scratch {
		return &scratch{t: t, api: service.Spreadsheets, book: link.ID, title: "Check " + rand.Text()[:8], pause: pause}
	}
	for name, check := range assumptions {
		t.Run(name, func(t *testing.T) {
			tab := newScratch(t)
			properties := &sheets.SheetProperties{
				Title:          tab.title,
				GridProperties: &sheets.GridProperties{RowCount: 5, ColumnCount: 3},
			}
			reply := tab.must(&sheets.Request{AddSheet: &sheets.AddSheetRequest{Properties: properties}})
			tab.id = reply.Replies[0].AddSheet.Properties.SheetId
			tab.deleteLater(tab.id)
			check(t, tab)
		})
	}

	tab := newScratch(t)
	s.Write("config.yaml", fmt.Sprintf("google: {credentials: key.json, endpoint: %q}\nwarehouses: {main: %q}\n"+
		"syncs: {live: {table: t, spreadsheet: %s, tab: %s, identifier: id, mode: mirror, "+
		"batch_rows: 2}}", endpoint, s.DB.URL, link.ID, tab.title))
	s.DB.Run(
		"create table t (id, day date, note); insert into t values (1, '2025-03-04', '''a'), (2, null, '=b'), (3, " +
			"'2025-03-05', 0.1)",
	)
	stage.Want(t, "rows added", s.Now(0).Added, 3)
	tab.deleteLater(tab.read(tab.title, "A1").Properties.SheetId)
	stage.Want(t, "writes of a second run", s.Now(0).Writes, 0)
	s.DB.Run(
		"delete from t where id = 1; update t set day = '2025-12-31' where id = 2; insert into t values (4, " +
			"null, null)",
	)
	report := s.Now(0)
	stage.Want(t, "added, updated, deleted and problems",
		[4]int{report.Added, report.Updated, report.Deleted, len(report.Problems)}, [4]int{1, 1, 1, 0})
	stage.Want(t, "the date", tab.cell("B2").FormattedValue, "2025-12-31")
	stage.Want(t, "writes of a last run", s.Now(0).Writes, 0)
}
