package mysql_test

import (
	"testing"

	"sheetsync/integration/contract"
	"sheetsync/integration/testdb"
	"sheetsync/model"
)

func TestMySQL(t *testing.T) {
	db := testdb.Start(t, testdb.MariaDB).Database(t)
	db.Run(`set sql_mode = '', time_zone = '+09:00';
		create table t (yes tinyint(1), stars tinyint(1), tiny tinyint, big bigint unsigned,
			never date, never_at datetime, at timestamp(3) null,
			wall datetime(6), price decimal(9,2), ratio float, bits bit(8),
			raw varbinary(4), year year, size enum('s'), span time, clock time);
		insert into t values (1, 5, 1, 18446744073709551615, '0000-00-00', '0000-00-00 00:00:00',
			'2025-03-03 21:00:00.250', '2025-03-03 21:00:00', 812.40, 0.1, b'101', x'cafe',
			2025, 's', '100:00:00', '18:30:00');
		create function wipe() returns int begin delete from t; return 1; end`)
	contract.Subject{
		Settings: model.Settings{URL: db.URL},
		Stranger: contract.WithWrongPassword(db.URL),
		Values: map[string]string{
			"select null":              "null",
			"select 'Zoë 🙂'":           "text Zoë 🙂",
			"select yes from t":        "boolean true",
			"select stars from t":      "number 5",
			"select tiny from t":       "number 1",
			"select big from t":        "number 18446744073709551615",
			"select never from t":      "null",
			"select never_at from t":   "null",
			"select at from t":         "instant 2025-03-03T12:00:00.25",
			"select wall from t":       "datetime 2025-03-03T21:00:00",
			"select date(wall) from t": "date 2025-03-03",
			"select price from t":      "number 812.40",
			"select ratio from t":      "number 0.1",
			"select bits from t":       "number 5",
			"select raw from t":        "text cafe",
			"select year from t":       "number 2025",
			"select size from t":       "text s",
			"select span from t":       "text 100:00:00",
			"select clock from t":      "time 18:30:00",
			`select 'a\';' # ; or '`:   "text a';",
		},
		Echo:   "select {{text}}, {{n}}, if(date '2025-03-04' = {{day}}, 'yes', 'no')",
		Many:   "select seq as n from seq_5000_to_1 order by n",
		Midway: "select (select 1 from seq_1_to_2 s where s.seq = 1 or n.seq > 4000) from seq_1_to_5000 n",
		Slow:   "select benchmark(1000000000000, md5(yes)) from t",
		Running: func() bool {
			return db.Dump("select count(*) from information_schema.processlist where info like 'select bench%'") != "0"
		},
		Writes: []string{"select wipe()"},
		Intact: func() bool { return db.Dump("select count(*) from t") == "1" },
	}.Run(t)
}
