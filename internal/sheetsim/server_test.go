package sheetsim

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func ask(s *Server, method, target, body string) string {
	request, answer := httptest.NewRequest(method, "/v4/spreadsheets/book"+target,
		strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer any")
	s.ServeHTTP(answer, request)
	return answer.Result().Status + " " + answer.Body.String()
}

// Each batch writes a cell first, which the refusal must take back.
func TestRefusalsAbortTheWholeBatch(t *testing.T) {
	write := func(row, value string) string {
		return `{"updateCells":{"start":{"rowIndex":` + row + `},"fields":"userEnteredValue",` +
			`"rows":[{"values":[{"userEnteredValue":` + value + `}]}]}}`
	}
	for request, says := range map[string]string{
		write("1000", `{}`): "after last row",
		write("5", `{}`):    "protected cell",
		write("0", `{"stringValue":"`+strings.Repeat("🙂", 25_001)+`"}`): "maximum of 50000 characters",
		`{"pasteData":{}}`: "Invalid JSON payload",
		`{"appendDimension":{"dimension":"ROWS",` +
			`"length":800000}}`: "limit of 20000000 cells",
		`{"appendDimension":{"sheetId":9,"dimension":"ROWS",` +
			`"length":1}}`: "No grid with id: 9",
		`{"insertDimension":{"range":{"dimension":"ROWS","endIndex":1},` +
			`"inheritFromBefore":true}}`: "Cannot inherit",
		`{"updateSheetProperties":{"fields":"gridProperties","properties":{"gridProperties":{"rowCount":1,` +
			`"columnCount":1,"frozenRowCount":1}}}}`: "non-frozen",
		`{"createDeveloperMetadata":{"developerMetadata":{"metadataKey":"k",` +
			`"metadataValue":"` + strings.Repeat("v", 30_000) + `","visibility":"DOCUMENT",` +
			`"location":{"sheetId":0}}}}`: "storage limit",
	} {
		s := New()
		s.Edit("book",
			func(book *Book) { book.AddTab("Data", []any{"old"}).Protected = []Protection{{Top: 5, Bottom: 6}} })
		got := ask(s, http.MethodPost, ":batchUpdate",
			`{"requests":[`+write("0", `{"stringValue":"new"}`)+","+request+"]}")
		if !strings.HasPrefix(got, "400") || !strings.Contains(got, says) ||
			!strings.Contains(ask(s, http.MethodGet, "/values/A1", ""), "old") {
			t.Errorf("%.80s gives %.200s, want %q and no change", request, got, says)
		}
	}
}

func TestReads(t *testing.T) {
	s := New()
	s.PerMinute = 4
	s.Edit("book", func(book *Book) { book.AddTab("Bo's", []any{1, "", true, ""}, []any{}, []any{"x"}, []any{}) })
	for _, c := range [][2]string{
		{"?ranges='Bo''s'!A1:ZZ&fields=sheets.data.rowData.values.formattedValue",
			`200 OK {"sheets":[{"data":[{"rowData":[{"values":[{"formattedValue":"1"},{},` +
				`{"formattedValue":"TRUE"}]},{},{"values":[{"formattedValue":"x"}]}]}]}]}`},
		{"?ranges='Bo''s'!A1001", "exceeds grid limits"},
		{"?ranges=Nope!A1", "Unable to parse range"},
		{"?fields=sheets(colour)", "invalid argument"},
		{"", "429 Too Many Requests"},
	} {
		if got := ask(s, http.MethodGet, c[0], ""); !strings.Contains(got, c[1]) {
			t.Errorf("%s gives %s, want %s", c[0], got, c[1])
		}
	}
}
