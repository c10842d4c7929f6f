package model_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sheetsync/model"
	"sheetsync/model/value"
)

var standard = model.Syntax{Tokens: model.Tokens(model.StandardComments, model.PlainQuotes, model.Backticks)}

func TestWhichColumnsAQueryAsksFor(t *testing.T) {
	for sql, isAsked := range map[string]bool{
		"select id, salary from people":                               true,
		"select count(*) * 2, max(pay) from people":                   true,
		"select *, 9 as salary from people":                           true,
		`select p.*, s."Salary" from people p join pay s on s.id = 1`: true,
		"select *, pay salary from people":                            true,
		"select *, pay as 'salary' from people":                       true,
		"select * from (values (1, 2)) t(id, salary)":                 true,
		"with a as (select id, salary from pay) select * from a":      true,
		"select distinct on (id) *, salary from people":               true,

		"select * from people":                                          false,
		"select coalesce(name, '--'), p.* from people p":                false,
		"select '/*', p.* from people p /* all */":                      false,
		"select * from people where kind <> 'salary'":                   false,
		"select *, 'salary' as kind from people -- no salary":           false,
		"select * from people where salary > 0 order by salary":         false,
		"select * from people where exists (select salary from pay)":    false,
		"select p.*, s.salary > 9 as rich from people p join pay s":     false,
		"select salary.* from people salary_of join t on salary.id = 1": false,
		"select distinct on (id) * from people":                         false,
		"select top 5 * from people":                                    false,
		"select * except (name) from people":                            false,
		"table people":                                                  false,
		"from people":                                                   false,
		"select id from a union all (table people)":                     false,
	} {
		if got := standard.Summarize(model.Query{SQL: sql}).Asks("SALARY"); got != isAsked {
			t.Errorf("%s asks for salary: got %v", sql, got)
		}
	}
	if standard.Summarize(model.Query{Table: "people"}).Asks("salary") {
		t.Error("a table asks for its columns")
	}
	if !standard.Summarize(model.Query{SQL: "select *, count(id) from t"}).Asks("COUNT(id)") {
		t.Error("an expression that is named by its text is not asked for")
	}
}

func TestWhichTablesAQueryReads(t *testing.T) {
	for sql, want := range map[string]string{
		"select notes, internal_notes from accounts":                       "[accounts]",
		`select * from a, crm."Notes" n left join b on b.notes = n.id`:     "[a notes b]",
		"select * from a where id in (select id from `project.crm.notes`)": "[a notes]",
		"select 'from notes' from a -- join notes":                         "[a]",
	} {
		if got := fmt.Sprint(standard.Summarize(model.Query{SQL: sql}).Tables); got != want {
			t.Errorf("%s reads %s, want %s", sql, got, want)
		}
	}
}

func TestWhichQueriesReadTheClock(t *testing.T) {
	for sql, want := range map[string]bool{
		"select * from t where day = CURRENT_DATE - 1":       true,
		"select * from t where at > now() - interval '1h'":   true,
		"select * from t where day = date('now', '-1 day')":  true,
		"select * from t where at > dateadd(d,-1,GETDATE())": true,
		"select * from t where at > unixepoch()":             true,

		"select now, today, date(at) from t":     false,
		"select 'current_date' from t -- now()":  false,
		`select "current_date" from t /* now */`: false,
	} {
		if got := standard.Summarize(model.Query{SQL: sql}).ReadsClock; got != want {
			t.Errorf("%s reads the clock: got %v", sql, got)
		}
	}
}

func TestCountingWithADateWhereThatGivesAPlainNumber(t *testing.T) {
	miscounting := standard
	miscounting.MiscountsDays, miscounting.Literal = true, value.Value.String
	vars := map[string]value.Value{"today": value.OfTime(value.Date, time.Now()), "n": value.OfInt(7)}
	for sql, isRefused := range map[string]bool{
		"select {{today}} - 7":              true,
		"select {{today}}+{{n}}":            true,
		"select 7 + {{today}}":              true,
		"select due - {{today - 1}} from t": true,

		"select {{today - 7}}, {{n}} - 7":        false,
		"select {{today}} - INTERVAL 7 day":      false,
		"select interval 7 day + {{today}}":      false,
		"select julianday({{today}}) - 7":        false,
		"select {{today}} -- the day of the run": false,
	} {
		_, err := miscounting.Compile(model.Query{SQL: sql, Vars: vars})
		if isRefused != (err != nil) || isRefused && !strings.Contains(err.Error(), "{{today - 7}}") {
			t.Errorf("%s: %v", sql, err)
		}
	}
}
