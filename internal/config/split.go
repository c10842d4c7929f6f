package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sheetsync/mapping"
	"sheetsync/model"
	"sheetsync/sink/grid"
)

const longestTitle = 100

func (j *Job) isPart(use model.Use) bool {
	return j.Sync != nil && j.Sync.SplitBy != "" && strings.EqualFold(use.Name, j.Sync.SplitBy)
}

func (j *Job) usesPart(text string) bool {
	return slices.ContainsFunc(model.VarPattern.FindAllString(text, -1),
		func(written string) bool { return j.isPart(model.ParseUse(written)) })
}

// SplitsFiles reports whether each part has a spreadsheet of its own, and not only a tab.
func (j *Job) SplitsFiles() bool { return j.sandbox == "" && j.usesPart(j.SpreadsheetName) }

// Series stands for the names that the parts of a run which starts now share.
func (j *Job) Series(now time.Time) string {
	to := j.Destination(now)
	if j.SplitsFiles() {
		return grid.Digest(strings.Join([]string{j.Name, to.Folder, to.Name}, "/"))
	}
	return grid.Digest(to.Tab)
}

// PartDestination returns where one part goes. It fails if a name takes the value for a date, and it is none.
func (j *Job) PartDestination(now time.Time, value string) (Destination, error) {
	one := *j
	one.part = strings.Join(strings.Fields(grid.WithoutControls(value)), " ")
	_, nameErr := one.Fill(j.SpreadsheetName, now)
	_, tabErr := one.Fill(j.Tab, now)
	to := one.Destination(now)
	to.Tab = shorten(to.Tab)
	return to, cmp.Or(nameErr, tabErr)
}

func shorten(title string) string {
	letters := []rune(strings.TrimSpace(title))
	return strings.TrimSpace(string(letters[:min(len(letters), longestTitle)]))
}

// EarlierTabs returns the names that a dated tab has had in the last ten years, newest first. The part may be empty.
func (j *Job) EarlierTabs(now time.Time, part string) (titles []string) {
	const days = 3660
	then := *j
	for then.daysAgo = 1; then.daysAgo <= days; then.daysAgo++ {
		to, _ := then.PartDestination(now, part) // today's name has been made
		titles = append(titles, to.Tab)
	}
	return slices.Compact(titles)
}

// TemplateID returns that of the spreadsheet to copy, or "".
func (s *Sync) TemplateID() string {
	link, _ := ParseLink(s.Template) // Load has checked it
	return link.ID
}

// NewZone returns the time zone of a spreadsheet that the sync makes, or nil if that is to be its template's.
func (s *Sync) NewZone() *time.Location {
	if s.Template != "" && s.Timezone == "" {
		return nil
	}
	return s.Zone
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (d *decoder) checkSplit(s *Sync) {
	at := &s.Place
	switch {
	case !s.knows("split_by"):
		if s.sets("max_parts") && !s.has("split_by") {
			d.refuse(at, "max_parts", "it goes with split_by")
		}
	case !plainName.MatchString(s.SplitBy):
		d.refuse(at, "split_by", "%q cannot stand in {{…}}; give the column a plain name with AS", s.SplitBy)
	case s.Vars[s.SplitBy] != nil || s.SplitBy == today:
		d.refuse(at, "split_by", "a var is called %q too; rename one", s.SplitBy)
	case s.usesPart(s.Spreadsheet) || s.usesPart(s.Folder):
		d.refuse(at, "split_by", "a value cannot choose a link; use {{%s}} in spreadsheet_name or tab", s.SplitBy)
	case !s.usesPart(s.SpreadsheetName) && !s.usesPart(s.Tab):
		d.refuse(at, "split_by", "all parts would go to one tab; use {{%s}} in spreadsheet_name or tab", s.SplitBy)
	}
}

func (d *decoder) checkTemplates(s *Sync) {
	if s.Template != "" && s.knows("template") {
		_, err := ParseLink(s.Template)
		d.report(&s.Place, err, "template")
	}
	if s.Template != "" && s.sets("template") && !s.Create {
		d.refuse(&s.Place, "template", "it goes with create: true; to copy a tab, use template_tab")
	}
	if s.Keep > 0 && s.sets("keep") && !s.HasDatedTab() {
		d.refuse(&s.Place, "keep", "it needs a date in the tab's name, such as Stock {{today}}")
	}
}

func (d *decoder) checkShare(s *Sync) {
	share, domains := s.Share, d.file.Google.ShareDomains
	if share == nil {
		return
	}
	d.checkOneOf(&share.Place, []string{"column", "emails"})
	_, refused := mapping.Addresses(share.Emails, domains)
	switch {
	case len(domains) == 0:
		d.refuse(&s.Place, "share", "it needs google.share_domains: the only domains whose addresses may get access")
	case !s.Create:
		d.refuse(&s.Place, "share", "it applies only to spreadsheets that the sync makes; set spreadsheet_name and "+
			"create: true")
	case s.SplitBy != "" && !s.usesPart(s.SpreadsheetName):
		d.refuse(&s.Place, "share", "everyone would see every part's tab; use {{%s}} in spreadsheet_name", s.SplitBy)
	case refused.Count > 0 && share.knows("emails"):
		d.report(&share.Place, fmt.Errorf("these are no addresses in google.share_domains: %s", refused), "emails")
	}
}

func (d *decoder) checkTidying(s *Sync) {
	if len(s.Sort) > 0 && s.sets("sort") && s.Mode.Mode().Positional() {
		d.refuse(&s.Place, "sort", "overwrite keeps the order of the query; use ORDER BY there")
	}
	if s.Mode.Mode().Positional() {
		s.Sort = nil
	}
	switch pivot := s.Pivot; {
	case pivot == nil:
	case !pivot.has("columns") || !pivot.has("values") || strings.EqualFold(pivot.Columns, pivot.Values):
		d.refuse(&s.Place, "pivot", "set columns to the column that gives the headers, and values to the one that "+
			"fills them")
	case !s.Header:
		d.refuse(&s.Place, "pivot", "it needs a header")
	case s.Spec("").Pivot.Field.Link != "":
		d.refuse(&s.Place, "pivot", "its values cannot have a link")
	}
}
