package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sheetsync/mapping/claim"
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
		return claim.Digest(strings.Join([]string{j.Name, to.Folder, to.Name}, "/"))
	}
	return claim.Digest(to.Tab)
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
