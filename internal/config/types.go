// Package config reads the YAML file: its defaults, its checks and its schema.
// The about tags are what editors show for each key.
package config

import (
	"time"

	"github.com/robfig/cron/v3"

	"sheetsync/mapping"
	"sheetsync/mapping/ingest"
	"sheetsync/model"
	"sheetsync/sink/grid"
)

// File is a whole configuration.
type File struct {
	Place
	Google      Google                `yaml:"google" about:"How to reach Google."`
	Warehouses  map[string]*Warehouse `yaml:"warehouses" about:"The warehouses, by name."`
	Defaults    Sync                  `yaml:"defaults" about:"Keys for every sync that does not set them. Imports take warehouse, schedule and timezone."`
	Syncs       map[string]*Sync      `yaml:"syncs" about:"Jobs that write a query's rows to a tab, by name."`
	Imports     map[string]*Import    `yaml:"imports" about:"Jobs that load tabs into tables, by name."`
	Alerts      Alerts                `yaml:"alerts" about:"Where failures are announced."`
	DBT         DBT                   `yaml:"dbt" about:"Where dbt_model looks up its relation."`
	Concurrency int                   `yaml:"concurrency" least:"1" about:"How many jobs run at once. Default 8."`

	Path     string `yaml:"-"`
	deferred Problems
	secrets  []string
}

// Google says how to reach Sheets and Drive.
type Google struct {
	Place
	Credentials    Secret   `yaml:"credentials" about:"A key file's path, the JSON itself, or default for workload identity."`
	Endpoint       string   `yaml:"endpoint" about:"Another host for the Sheets and Drive APIs: a proxy or a test server."`
	PerMinute      int      `yaml:"requests_per_minute" least:"1" about:"The most reads, and the most writes, in a minute, for all jobs together. Default 60."`
	Timeout        Duration `yaml:"timeout" about:"The longest that one request may take. Default 180s."`
	ConnectTimeout Duration `yaml:"connect_timeout" about:"The longest that connecting may take. Default 20s."`
	Retry          Retry    `yaml:"retry" about:"What happens after a request fails."`
	CellLimit      int      `yaml:"cell_limit" least:"1" about:"The most cells that a spreadsheet holds. Default 20000000."`

	broken bool
}

// Retry bounds the attempts at one request.
type Retry struct {
	Attempts int      `yaml:"attempts" least:"1" about:"The failures in a row after which a job gives up. Default 8."`
	Wait     Duration `yaml:"wait" about:"The first wait, which doubles up to 64s. Default 1s."`
}

// Warehouse says how to reach a warehouse.
type Warehouse struct {
	Place
	URL         Secret `yaml:"url" short:"" about:"postgres://, redshift://, mysql://, sqlite:FILE, trino://, snowflake:// or bigquery://."`
	Password    Secret `yaml:"password" about:"A password that needs no URL escaping."`
	PrivateKey  Secret `yaml:"private_key" about:"For Snowflake: a key file's path, or the PEM text itself."`
	Passphrase  Secret `yaml:"passphrase" about:"For Snowflake: the passphrase of an encrypted private_key."`
	Credentials Secret `yaml:"credentials" about:"For BigQuery: other credentials than google.credentials."`

	Engine *model.Engine `yaml:"-"` // nil if the URL is not known
}

// Alerts says where failures are announced.
type Alerts struct {
	Place
	Webhook Secret `yaml:"webhook" about:"A Slack or Google Chat incoming webhook."`
}

// DBT locates a dbt project.
type DBT struct {
	Manifest string `yaml:"manifest" about:"The path of dbt's manifest.json. Default target/manifest.json."`
}

// Job is what syncs and imports have in common.
type Job struct {
	Place
	Enabled         bool          `yaml:"enabled" about:"False keeps the job from running unless --now names it exactly. Default true."`
	Warehouse       string        `yaml:"warehouse" about:"A name from warehouses. Optional where there is only one."`
	Schedule        string        `yaml:"schedule" about:"Five cron fields, or @hourly, @daily, @every 30s."`
	Timezone        string        `yaml:"timezone" about:"The time zone of the schedule and of {{today}}, such as Europe/Berlin. Default UTC."`
	Spreadsheet     string        `yaml:"spreadsheet" about:"The spreadsheet's link or ID."`
	SpreadsheetName string        `yaml:"spreadsheet_name" about:"The spreadsheet's name in Drive, in place of a link."`
	Folder          string        `yaml:"folder" about:"The link or ID of the Drive folder that holds spreadsheet_name."`
	Tab             string        `yaml:"tab" about:"The tab's name. Default for a sync: the link's gid, else its own name. Default for an import: every tab."`
	Identifier      Names         `yaml:"identifier" about:"The column, or the list of columns, that tells one row from another."`
	MaxDelete       mapping.Limit `yaml:"max_delete" about:"The most rows that one run may remove: a count, or a share such as 25%. Default 50%."`
	BatchRows       int           `yaml:"batch_rows" least:"1" about:"The most rows in one request. Default: as many as fit."`

	Zone   *time.Location `yaml:"-"`
	Cron   cron.Schedule  `yaml:"-"` // nil without a schedule
	Broken bool           `yaml:"-"` // a problem in the file keeps it from being tried
	Sync   *Sync          `yaml:"-"` // the job as a sync,
	Import *Import        `yaml:"-"` // or as an import
}

// Sync writes a query's rows to a tab.
type Sync struct {
	Job
	Query        string            `yaml:"query" about:"One SELECT."`
	QueryFile    string            `yaml:"query_file" about:"A file that holds the query."`
	Table        string            `yaml:"table" about:"A table or view to sync whole, in place of a query."`
	DBTModel     string            `yaml:"dbt_model" about:"A dbt model to sync whole, in place of a query."`
	QueryTimeout Duration          `yaml:"query_timeout" about:"The longest that the query may take. Default 30m."`
	Vars         map[string]*Var   `yaml:"vars" about:"Values for {{name}} in the query, tab and spreadsheet. --var overrides them."`
	Mode         mapping.ModeName  `yaml:"mode" about:"How rows are written. Default upsert."`
	Fields       map[string]*Field `yaml:"fields" about:"Header: column. Default: every column, under its own name."`
	Start        grid.Address      `yaml:"start" about:"The header's first cell. What stands above or left of it is not content. Default A1."`
	Header       bool              `yaml:"header" about:"False writes and looks for no header, in append and overwrite. Default true."`
	Order        order             `yaml:"order" about:"The order of new columns, after the identifier. Default alphabetical."`
	Duplicates   duplicates        `yaml:"duplicates" about:"Last says that rows may share an identifier, and that the last one wins. Default report."`
	IgnoreCase   bool              `yaml:"ignore_case" about:"Match identifiers whatever their letter case."`
	Missing      missing           `yaml:"missing" about:"Clear makes update and upsert empty the synced cells of rows that left the query. Default keep."`
	ParseText    bool              `yaml:"parse_text" about:"Read text such as =1+2, 42, 12% or 2025-01-31 as if it were typed."`
	Stamp        Cell              `yaml:"stamp" about:"A cell, such as Summary!B1, that keeps the time of the last good run."`
	Create       bool              `yaml:"create" about:"Make the spreadsheet if spreadsheet_name finds none."`
}

// Field maps a column of the query to a header.
type Field struct {
	Place
	From   string       `yaml:"from" short:"" about:"The query's column. Default: the one named like the header."`
	Format string       `yaml:"format" about:"A Sheets number pattern, such as $#,##0.00."`
	Type   mapping.Type `yaml:"type" about:"What to convert the values to."`
}

// Import loads tabs into tables.
type Import struct {
	Job
	Table        string             `yaml:"table" about:"The table for tab. Default: the tab's name as a SQL name."`
	Tabs         map[string]*Target `yaml:"tabs" about:"Tab: table, for several tabs."`
	Mode         model.LoadMode     `yaml:"mode" about:"What happens to the rows that the table has. Default replace."`
	SkipRows     *int               `yaml:"skip_rows" least:"0" about:"How many rows stand above the header. Default: the header is looked for."`
	Exclude      Names              `yaml:"exclude" about:"The headers of columns to leave out."`
	Columns      map[string]*Column `yaml:"columns" about:"Header: its name and type in the table."`
	Naming       Naming             `yaml:"names" about:"How headers become the names of columns. Default sql."`
	Types        typing             `yaml:"types" about:"Text makes every column text. Default auto."`
	CreateClause string             `yaml:"create_clause" about:"SQL to add to the CREATE TABLE: constraints, or options."`
}

// Target is the table for one of several tabs.
type Target struct {
	Place
	Table string `yaml:"table" short:"" about:"Default: the tab's name as a SQL name."`
}

// Column renames or retypes an imported column.
type Column struct {
	Place
	Rename string      `yaml:"name" short:"" about:"The column's name in the table."`
	Type   ingest.Type `yaml:"type" about:"The column's type in the table."`
}

// Naming is how headers become the names of columns.
type Naming struct {
	Style          style `yaml:"style" short:"" about:"Sql makes snake_case names, and as_is keeps the headers."`
	SplitNumbers   bool  `yaml:"split_numbers" about:"Q3 becomes q_3."`
	LeadingNumbers bool  `yaml:"leading_numbers" about:"A name may start with a digit."`
}

type (
	order      string
	duplicates string
	missing    string
	typing     string
	style      string
)

func (order) Choices() []string      { return []string{"alphabetical", "as_listed"} }
func (duplicates) Choices() []string { return []string{"report", "last"} }
func (missing) Choices() []string    { return []string{"keep", "clear"} }
func (typing) Choices() []string     { return []string{"auto", "text"} }
func (style) Choices() []string      { return []string{"sql", "as_is"} }

func (f *File) setDefaults() {
	f.Concurrency = 8
	f.DBT.Manifest = "target/manifest.json"
	f.Google = Google{
		PerMinute: 60, Timeout: Duration(180 * time.Second), ConnectTimeout: Duration(20 * time.Second),
		Retry: Retry{Attempts: 8, Wait: Duration(time.Second)}, CellLimit: 20_000_000,
	}
}

func (s *Sync) setDefaults() {
	s.Job = Job{Enabled: true, MaxDelete: mapping.DefaultLimit, Sync: s}
	s.Mode = "upsert"
	s.Header = true
	s.QueryTimeout = Duration(30 * time.Minute)
}

func (i *Import) setDefaults() {
	i.Job = Job{Enabled: true, MaxDelete: mapping.DefaultLimit, Import: i}
	i.Mode = model.Replace
}
