//go:build bench

package integration

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/api/option"
	"google.golang.org/api/sheets/v4"

	"sheetsync/internal/sheetsim"
)

// latency is added to each call.
const latency = 150 * time.Millisecond

// The baseline runs in a process of its own, as sheetsync does: this test binary, started with a variable set.
func init() {
	if os.Getenv("BASELINE") != "" {
		if err := clearAndRewrite(context.Background()); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}

// clearAndRewrite is the usual script: it keeps nothing of people's, and is safe against nothing.
func clearAndRewrite(ctx context.Context) error {
	db, err := sql.Open("postgres", os.Getenv("WAREHOUSE_URL")+"?sslmode=disable")
	if err != nil {
		return err
	}
	result, err := db.QueryContext(ctx, "select * from customers order by id")
	if err != nil {
		return err
	}
	defer result.Close()
	var values [][]any
	for result.Next() {
		texts, targets, row := make([]sql.NullString, 10), make([]any, 10), make([]any, 10)
		for i := range texts {
			targets[i] = &texts[i]
		}
		if err := result.Scan(targets...); err != nil {
			return err
		}
		for i, text := range texts {
			row[i] = text.String
		}
		values = append(values, row)
	}
	if err := result.Err(); err != nil {
		return err
	}
	client := &http.Client{Transport: &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "baseline"})}}
	service, err := sheets.NewService(ctx, option.WithHTTPClient(client), option.WithEndpoint(os.Getenv("SHEETS")+"/"))
	if err != nil {
		return err
	}
	api := service.Spreadsheets.Values
	_, err = api.Clear("baseline", "Data", &sheets.ClearValuesRequest{}).Do()
	const rowsIn2MB = 12_000
	for first := 0; first < len(values) && err == nil; first += rowsIn2MB {
		chunk := &sheets.ValueRange{Values: values[first:min(first+rowsIn2MB, len(values))]}
		_, err = api.Update("baseline", fmt.Sprint("Data!A", first+1), chunk).ValueInputOption("RAW").Do()
	}
	return err
}

func benchStage(b *testing.B) *stage {
	s := newStage(b, postgres.Database(b))
	s.injectFaults(func(call sheetsim.Call) sheetsim.Fault {
		if call.Token {
			return sheetsim.Fault{}
		}
		return sheetsim.Fault{Delay: latency}
	})
	fmt.Printf("\n%-34s %6s %6s %11s %8s %8s %8s %9s\n", "", "reads", "writes", "cells", "MB sent", "MB read", "seconds", "peak MiB")
	return s
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// measure runs a process, and prints what it cost. The peak is watched in /proc, since rusage would count the parent's.
func (s *stage) measure(name string, status int, start func() *process) *process {
	s.sheets.TakeUsage()
	began, p, peak := time.Now(), start(), make(chan int)
	go func() {
		for most := 0; ; time.Sleep(5 * time.Millisecond) {
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
			found := peakLine.FindSubmatch(text)
			if found == nil {
				peak <- most
				return
			}
			most, _ = strconv.Atoi(string(found[1]))
		}
	}()
	p.wantExit(status)
	seconds, used := time.Since(began).Seconds(), s.sheets.TakeUsage()
	fmt.Printf("%-34s %6d %6d %11d %8.1f %8.1f %8.1f %9d\n", name, used.Reads, used.Writes, used.Cells, float64(used.BytesIn)/1e6, float64(used.BytesOut)/1e6, seconds, <-peak/1024)
	return p
}

func (s *stage) run(args ...string) func() *process {
	return func() *process { return s.start(append([]string{"--now"}, args...)...) }
}

func BenchmarkSync(b *testing.B) {
	for _, count := range []int{5000, 50_000, 500_000, 1_000_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			s := benchStage(b)
			s.db.Run("create table customers as " + sampleQuery(count))
			s.configure("syncs: {out: {query: select * from customers order by id}}\nimports: {back: {spreadsheet: book, tab: Data}}")
			s.measure("backfill", 0, s.run("out"))
			s.measure("nothing changed", 0, s.run("out"))
			s.db.Run("update customers set seats = seats + 1 where id % 100 = 0")
			s.measure("one cell in 1% of rows", 0, s.run("out"))
			s.db.Run("update customers set seats = seats + 1")
			s.measure("one cell in every row", 0, s.run("out"))
			s.measure("import into PostgreSQL", 0, s.run("back"))
			s.configure(`syncs: {add: {mode: add, query: "select * from json_populate_record(null::customers, '{\"id\": 0}')"}}`)
			s.measure("add one row", 0, s.run())

			s.book(func(book *sheetsim.Book) { book.Tabs = nil })
			s.sheets.Edit("baseline", func(book *sheetsim.Book) { book.AddTab("Data").Rows = count })
			s.program, _ = os.Executable()
			s.env = append(s.env, "BASELINE=1")
			s.measure("baseline: clear and rewrite", 0, s.run())
		})
	}
}

func BenchmarkManySyncs(b *testing.B) {
	s := benchStage(b)
	s.db.Run("create table customers as " + sampleQuery(1000))
	jobs := "syncs:\n"
	for i := range 100 {
		jobs += fmt.Sprintf("  s%d: {table: customers, spreadsheet: book%[1]d}\n", i)
		s.sheets.Edit(fmt.Sprint("book", i), func(*sheetsim.Book) {})
	}
	s.configure(jobs)
	s.measure("100 syncs of 1,000 rows: backfill", 0, s.run())
	s.measure("nothing changed", 0, s.run())
}

func BenchmarkHugeResults(b *testing.B) {
	s := benchStage(b)
	// In the select list, generate_series streams instead of filling a temporary file first.
	stream := func(count int) string {
		return regexp.MustCompile(`generate_series\(.*\)`).ReplaceAllString(sampleQuery(count), "(select $0 as n)")
	}
	s.write("huge.sql", stream(100_000_000))
	s.write("large.sql", stream(5_000_000))
	s.write("small.sql", stream(1000))
	s.configure("syncs: {huge: {query_file: huge.sql}, small: {query_file: small.sql}, large: {query_file: large.sql, mode: update}}")
	s.program = "/bin/sh"
	refusal := s.measure("100 million rows under 1 GiB", 1, func() *process { return s.start("-c", "ulimit -d 1048576 && exec "+binary+" --now huge") })
	s.program = binary
	s.now(0, "small")
	s.measure("5 million rows update 1,000", 0, s.run("large"))
	fmt.Print(refusal.stdout.String())
}
