package contract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sheetsync/model"
	"sheetsync/model/value"
)

// Run checks the subject as a model.Source, and as a model.Loader if its engine is one.
func (s Subject) Run(t *testing.T) {
	suite := suite{s, Open(t, s.Settings)}
	t.Run("values", suite.values)
	t.Run("vars are bound", suite.varsAreBound)
	t.Run("rows keep their order", suite.rowsKeepTheirOrder)
	t.Run("describing reads no rows", suite.describingReadsNoRows)
	t.Run("a consumer can stop it", suite.aConsumerCanStopIt)
	t.Run("a failure midway is an error", suite.aFailureMidwayIsAnError)
	t.Run("a query is cancelled on the server", suite.aQueryIsCancelled)
	t.Run("a model cannot write", suite.aModelCannotWrite)
	if s.Stranger != nil {
		t.Run("a wrong password is not repeated", suite.aWrongPasswordIsNotRepeated)
	}
	if suite.warehouse.Engine.CanLoad() {
		t.Run("each mode loads", suite.eachModeLoads)
		t.Run("columns are added and retyped", suite.columnsAreAddedAndRetyped)
		t.Run("a dry run changes nothing", suite.aDryRunChangesNothing)
		t.Run("a table and its log change together", suite.aTableAndItsLogChangeTogether)
	}
}

type suite struct {
	Subject
	warehouse *model.Warehouse
}

func (s suite) values(t *testing.T) {
	for sql, want := range s.Values {
		if got := spell(Query(t, s.warehouse, model.Query{SQL: sql}).Rows[0][0]); got != want {
			t.Errorf("%s gives %q, want %q", sql, got, want)
		}
	}
}

func (s suite) varsAreBound(t *testing.T) {
	const text = `it's'); drop table t; -- \`
	day, _ := value.ParseISO("2025-03-04")
	vars := map[string]value.Value{"text": value.OfText(text), "n": value.OfInt(42), "day": day}
	result := Query(t, s.warehouse, model.Query{SQL: s.Echo, Vars: vars})
	if got, want := fmt.Sprint(result.Rows[0]), fmt.Sprint([]string{text, "42", "yes"}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func (s suite) rowsKeepTheirOrder(t *testing.T) {
	result := Query(t, s.warehouse, model.Query{SQL: s.Many + ";\n-- the end"})
	for i := range 5000 {
		if got := result.Rows[i][0].String(); got != fmt.Sprint(i+1) {
			t.Fatalf("row %d is %s", i+1, got)
		}
	}
}

func (s suite) describingReadsNoRows(t *testing.T) {
	var result Result
	err := s.warehouse.Describe(t.Context(), model.Query{SQL: s.Many}, &result)
	if err != nil || len(result.Rows) > 0 || !strings.EqualFold(result.Names[0], "n") {
		t.Errorf("got columns %q, %d rows and %v", result.Names, len(result.Rows), err)
	}
}

func (s suite) aConsumerCanStopIt(t *testing.T) {
	result := Result{limit: 3}
	err := s.warehouse.Query(t.Context(), model.Query{SQL: s.Many}, &result)
	if !errors.Is(err, errLimit) || len(result.Rows) != 3 {
		t.Errorf("got %d rows and %v", len(result.Rows), err)
	}
}

func (s suite) aFailureMidwayIsAnError(t *testing.T) {
	if err := s.warehouse.Query(t.Context(), model.Query{SQL: s.Midway}, &Result{}); !errors.Is(err, model.ErrQuery) {
		t.Errorf("got %v", err)
	}
}

func (s suite) aQueryIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- s.warehouse.Query(ctx, model.Query{SQL: s.Slow}, &Result{}) }()
	eventually(t, "the query runs", s.Running)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	eventually(t, "the query has ended on the server", func() bool { return !s.Running() })
}

func (s suite) aModelCannotWrite(t *testing.T) {
	for _, sql := range append(s.Writes, "delete from t", "select 1; delete from t", "commit; drop table t") {
		if err := s.warehouse.Query(t.Context(), model.Query{SQL: sql}, &Result{}); err == nil || !s.Intact() {
			t.Errorf("%s: got %v, and the data is intact: %t", sql, err, s.Intact())
		}
	}
}

func (s suite) aWrongPasswordIsNotRepeated(t *testing.T) {
	err := Open(t, *s.Stranger).Query(t.Context(), model.Query{SQL: s.Many}, &Result{})
	if !errors.As(err, new(model.ConnectError)) || strings.Contains(err.Error(), WrongPassword) {
		t.Errorf("got %v", err)
	}
}
