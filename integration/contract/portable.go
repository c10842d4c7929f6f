package contract

import (
	"fmt"
	"strings"

	"sheetsync/integration/testdb"
	"sheetsync/model"
)

// digits is a table of 0 to 9, in SQL that every engine has.
var digits = func() string {
	rows := []string{"select 0 as d"}
	for d := 1; d < 10; d++ {
		rows = append(rows, fmt.Sprint("select ", d))
	}
	return "(" + strings.Join(rows, " union all ") + ")"
}()

// numbers returns a table whose column n goes from 1 up to a power of ten.
func numbers(power int) string {
	sum, tables := "1", make([]string, power)
	for i := range power {
		sum += fmt.Sprintf(" + d%d.d * 1%s", i, strings.Repeat("0", min(i, 7)))
		tables[i] = fmt.Sprintf("%s as d%d", digits, i)
	}
	return fmt.Sprintf("(select %s as n from %s) as numbers", sum, strings.Join(tables, " cross join "))
}

// Portable returns a subject that needs nothing in the warehouse.
func Portable(settings model.Settings) Subject {
	day, failure := "cast('2025-03-04' as date)", "1 / (n - 9000)"
	switch scheme, _, _ := strings.Cut(settings.URL, ":"); scheme {
	case "sqlite":
		day, failure = "'2025-03-04'", "json(iif(n < 9000, '1', '{'))"
	case "mysql", "mariadb":
		failure = "exp(if(n < 9000, 1, 1000))"
	}
	return Subject{
		Settings: settings,
		Values:   map[string]string{"select null as n": "null", "select '007 Zoë' as n": "text 007 Zoë"},
		Echo:     "select {{text}}, {{n}}, case when " + day + " = {{day}} then 'yes' end",
		Many:     "select n from " + numbers(4) + " order by n",
		Midway:   "select " + failure + " as n from " + numbers(4),
		Slow:     "select max(n) as n from " + numbers(13),
	}
}

// OnPostgres returns a subject for a stand-in, whose database shows what it does.
func OnPostgres(db testdb.Database, settings model.Settings) Subject {
	db.Run("create table t as select 1 as id")
	s := Portable(settings)
	s.Slow = "select pg_sleep(600)"
	s.Running = func() bool {
		const sleepers = "select count(*) from pg_stat_activity " +
			"where datname = current_database() and wait_event = 'PgSleep'"
		return db.Dump(sleepers) != "0"
	}
	s.Intact = func() bool { return db.Dump("select count(*) from t") == "1" }
	return s
}
