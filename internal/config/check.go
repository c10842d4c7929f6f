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
	d.checkConflicts(time.Now())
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
	names := slices.Sorted(maps.Keys(d.file.Warehouses))
	switch {
	case !at.knows("warehouse") || d.file.Warehouses[name] != nil:
	case strings.ContainsAny(name, ":@="): // in whatever form, it may hold a password
		d.refuse(at, "warehouse", "this is an address, where a name belongs; put it under warehouses, "+
			"and give its name here; %s", problem.Suggest("", names))
	default:
		d.refuse(at, "warehouse", "there is no warehouse %q; %s", name, problem.Suggest(name, names))
	}
}

func (d *decoder) checkLoads(at *Place, warehouse string) {
	if engine := d.file.engine(warehouse); engine != nil && !engine.CanLoad() {
		d.refuse(at, "warehouse", "sheetsync can only read %q; "+
			"it loads into PostgreSQL, MySQL, SQLite, Redshift, Snowflake and BigQuery", warehouse)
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
