package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sheetsync/internal/schedule"
	"sheetsync/mapping/layout"
	"sheetsync/mapping/problem"
	"sheetsync/model"
	"sheetsync/model/engines"
)

// report notes err, if there is one, at the first of the keys that is set.
func (d *decoder) report(at *Place, err error, keys ...string) {
	if err != nil {
		d.problems = append(d.problems, at.Problem(err, keys...))
	}
}

func (d *decoder) refuse(at *Place, key, format string, args ...any) {
	d.report(at, fmt.Errorf(format, args...), key)
}

// check finds what is wrong between keys, and completes what follows from them.
func (d *decoder) check() {
	f := d.file
	d.checkGoogle()
	for _, warehouse := range f.Warehouses {
		d.checkWarehouse(warehouse)
	}
	d.checkHistory()
	d.checkAlerts(&f.Alerts)
	d.checkOrder()
	if len(f.Jobs()) == 0 && len(d.problems) == 0 {
		d.refuse(&f.Place, "syncs", "the file has no syncs and no imports")
	}
	for _, job := range f.Jobs() {
		if job.Sync != nil {
			job.Sync.override(d.options.Vars)
		}
		d.checkJob(job)
		if job.Sync != nil {
			d.checkQuery(job.Sync)
			d.checkSync(job.Sync)
			d.checkFields(job.Sync)
			d.checkSplit(job.Sync)
			d.checkTemplates(job.Sync)
			d.checkShare(job.Sync)
			d.checkTidying(job.Sync)
			d.checkInputs(job.Sync)
			d.checkWriteback(job.Sync)
		} else {
			d.checkImport(job.Import)
		}
	}
	for _, job := range f.Jobs() {
		job.Broken = slices.ContainsFunc(d.problems, func(p Problem) bool {
			own, isOwn := strings.CutPrefix(p.Key+".", job.path+".")
			isOfTiming := own == "schedule." || own == "timezone."
			return isOwn && !isOfTiming || strings.HasPrefix(p.Key+".", "warehouses."+job.Warehouse+".")
		})
	}
	d.checkFights(time.Now())
	f.Google.broken = slices.ContainsFunc(d.problems,
		func(p Problem) bool { return strings.HasPrefix(p.Key+".", "google.") })
	f.collectSecrets()
}

func (d *decoder) checkAlerts(alerts *Alerts) {
	if alerts.knows("webhook") && alerts.Webhook != "" && !isWebAddress(string(alerts.Webhook)) {
		d.refuse(&alerts.Place, "webhook", "it must be an address that starts with https://")
	}
}

func (d *decoder) checkGoogle() {
	g := &d.file.Google
	if !d.file.has("google") {
		g.Place = Place{file: d.file.Path, path: "google", line: d.file.line}
	}
	if g.knows("endpoint") && g.Endpoint != "" && !isWebAddress(g.Endpoint) {
		d.refuse(&g.Place, "endpoint", "it must be an address that starts with http:// or https://")
	}
	if _, err := d.file.Credentials(g.Credentials); err != nil && (g.knows("credentials") || !g.has("credentials")) {
		d.postpone(g.Problem(err, "credentials"))
	}
}

func (d *decoder) checkWarehouse(w *Warehouse) {
	switch {
	case w.has("url") && w.has("dbt_profile"):
		d.refuse(&w.Place, "dbt_profile", "url is set too; keep one of them")
		return
	case w.has("dbt_target") && !w.has("dbt_profile"):
		d.refuse(&w.Place, "dbt_target", "it goes with dbt_profile")
		return
	case w.has("url") && !w.knows("url"):
		return
	case w.has("dbt_profile"):
		if err := d.takeProfile(w); err != nil {
			d.postpone(w.Problem(err, "dbt_profile"))
			return
		}
	}
	engine, _, err := engines.Parse(string(w.URL))
	d.report(&w.Place, err, "url", "dbt_profile")
	if err == nil {
		w.Engine = &engine
	}
	if _, err := d.file.Settings(w); err != nil && (w.knows("private_key") || !w.has("private_key")) {
		d.postpone(w.Problem(err, "private_key"))
	}
}

func (d *decoder) checkJob(job *Job) {
	at := &job.Place
	names := slices.Sorted(maps.Keys(d.file.Warehouses))
	switch {
	case !job.has("warehouse") && len(names) == 1:
		job.Warehouse = names[0]
	case !job.has("warehouse"):
		d.refuse(at, "", "set warehouse to a name from warehouses; %s", problem.Suggest("", names))
	default:
		d.checkWarehouseName(at, job.Warehouse)
	}

	var err error
	if job.Zone, err = time.LoadLocation(job.Timezone); err != nil {
		job.Zone = time.UTC
		if job.knows("timezone") {
			d.refuse(at, "timezone", "%q is not a time zone; write one such as Europe/Berlin or America/New_York",
				job.Timezone)
		}
	}
	if job.knows("schedule") && job.Schedule != "" {
		job.Cron, err = schedule.Parse(job.Schedule, job.Zone)
		d.report(at, err, "schedule")
	}

	job.StaleAfter = cmp.Or(job.StaleAfter, job.Alerts.StaleAfter, d.file.Alerts.StaleAfter)
	d.checkAlerts(&job.Alerts)

	d.checkOneOf(at, spreadsheetKeys)
	if job.sets("folder") && !job.has("spreadsheet_name") {
		d.refuse(at, "folder", "it goes with spreadsheet_name")
	}
	d.checkDestination(job)
}

func (d *decoder) checkWarehouseName(at *Place, name string) {
	if at.knows("warehouse") && d.file.Warehouses[name] == nil {
		names := slices.Sorted(maps.Keys(d.file.Warehouses))
		d.refuse(at, "warehouse", "there is no warehouse %q; %s", name, problem.Suggest(name, names))
	}
}

func (d *decoder) checkLoads(at *Place, warehouse string) {
	if engine := d.file.engine(warehouse); engine != nil && !engine.CanLoad() {
		d.refuse(at, "warehouse", "sheetsync can only read %q; it loads into PostgreSQL, MySQL, SQLite, Redshift, "+
			"Snowflake and BigQuery",
			warehouse)
	}
}

func (d *decoder) checkDestination(job *Job) {
	names := map[string]string{
		"spreadsheet":      job.Spreadsheet,
		"spreadsheet_name": job.SpreadsheetName,
		"folder":           job.Folder,
		"tab":              job.Tab,
	}
	for key, text := range names {
		if !job.knows(key) {
			continue
		}
		filled, err := job.Fill(text, time.Now())
		switch {
		case err != nil || text != filled && job.has("vars") && !job.knows("vars"):
		case strings.TrimSpace(filled) == "":
			err = errors.New("it is empty")
		case (key == "spreadsheet" || key == "folder") && !job.usesPart(text):
			_, err = ParseLink(filled)
		case key == "tab" && utf8.RuneCountInString(filled) > longestTitle:
			err = errors.New("a tab's name has at most 100 characters")
		}
		d.report(&job.Place, err, key)
	}
}

func (d *decoder) checkOneOf(at *Place, keys []string) {
	switch set := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !at.has(key) }); {
	case len(set) == 0:
		d.refuse(at, "", "one of %s must be set", strings.Join(keys, ", "))
	case len(set) > 1:
		d.refuse(at, set[1], "%s is set too; keep one of them", set[0])
	}
}

func (d *decoder) checkQuery(s *Sync) {
	d.checkOneOf(&s.Place, QueryKeys)
	if !slices.ContainsFunc(QueryKeys, s.knows) {
		return
	}
	switch err := d.readQuery(s); {
	case errors.Is(err, errNoManifest):
		d.postpone(s.Problem(err, QueryKeys...))
	case err != nil:
		d.report(&s.Place, err, QueryKeys...)
	case s.Describe && s.sets("describe") && s.Reads == nil:
		d.refuse(&s.Place, "describe", "the descriptions come from dbt, so it needs dbt_model, ref() or source()")
	default:
		d.report(&s.Place, engines.Check(s.Model(time.Now()), d.file.engine(s.Warehouse)), QueryKeys...)
	}
}

func (d *decoder) readQuery(s *Sync) error {
	if s.knows("query_file") {
		text, err := readText(beside(s.keys["query_file"].file, s.QueryFile))
		if err != nil {
			return err
		}
		s.Query = string(text)
	}
	return d.resolveRefs(s)
}

func (d *decoder) checkSync(s *Sync) {
	at := &s.Place
	if s.has("mode") && !s.knows("mode") {
		return
	}
	mode := s.Mode.Mode()
	switch {
	case mode.Keyed && len(s.Identifier) == 0:
		d.refuse(at, "identifier", "mode %s needs an identifier: the column that tells one row from another", s.Mode)
	case !mode.Keyed && !mode.Updates && s.sets("identifier"):
		d.refuse(at, "identifier",
			"append adds every row, whatever its identifier; to add only new ones, use mode: add")
	case mode.Positional() && s.sets("identifier"):
		d.refuse(at, "identifier",
			"overwrite goes by place and not by identifier; to keep rows by identifier, use mode: mirror")
	case mode.Keyed && !s.Header:
		d.refuse(at, "header", "mode %s finds its columns by header; only append and overwrite can do without", s.Mode)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(s.Identifier)))) < len(s.Identifier) {
		d.refuse(at, "identifier", "it names a column twice")
	}
	if s.Missing == "clear" && s.sets("missing") && !mode.KeepsLeavers() {
		d.refuse(at, "missing", "it goes with mode update or upsert")
	}
	if s.sets("create") && s.Create && !s.has("spreadsheet_name") {
		d.refuse(at, "create", "it goes with spreadsheet_name; a missing tab is made without it")
	}
}

func (d *decoder) checkFields(s *Sync) {
	isExcluded := func(column string) bool {
		return slices.ContainsFunc(s.Exclude,
			func(name string) bool { return layout.LooseKey(name) == layout.LooseKey(column) })
	}
	if i := slices.IndexFunc(s.Spec("").Identifier, isExcluded); i >= 0 {
		d.refuse(&s.Place, "exclude", "%q is the identifier, which the tab must have", s.Identifier[i])
	}
	headers := map[string]string{}
	for _, field := range InOrder(s.Fields) {
		key := layout.HeaderKey(field.Name)
		switch other, taken := headers[key]; {
		case key == "":
			d.refuse(&field.Place, "", "a header cannot be blank")
		case taken:
			d.refuse(&field.Place, "", "in a tab this is the same header as %q; rename one", other)
		case isExcluded(cmp.Or(field.From, field.Name)):
			d.refuse(&field.Place, "", "exclude leaves this column out; take it out of one of the two")
		}
		headers[key] = field.Name
	}
}

func (d *decoder) checkImport(i *Import) {
	at := &i.Place
	if other, taken := d.file.Syncs[i.Name]; taken {
		d.report(at, nameTaken(&other.Place))
	}
	d.checkLoads(at, i.Warehouse)
	if i.has("tabs") && (i.has("tab") || i.has("table")) {
		d.refuse(at, "tabs", "it takes the place of tab and table; keep one or the other")
	}
	if i.has("tabs") && len(i.Tabs) == 0 {
		d.refuse(at, "tabs", "it is empty; list the tabs, or take it out to import them all")
	}
	if !i.Header && (i.has("header_rows") || i.has("unpivot")) {
		d.refuse(at, "header", "header_rows and unpivot need a header")
	}
	if i.Unpivot != nil && len(i.Unpivot.Keep) == 0 {
		d.refuse(at, "unpivot", "set keep to the headers that say what each row is about")
	}
	if i.Mode == model.Upsert && len(i.Identifier) == 0 {
		d.refuse(at, "mode", "upsert needs an identifier: the header that tells one row from another")
	}
}
