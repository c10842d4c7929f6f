package problem

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// InParts says which parts of a split have a problem. Their names are users' values, which a summary leaves out.
func (p Problem) InParts(parts []string) Problem {
	p.Text = fmt.Sprintf("%s %s: %s", english.PluralWord(len(parts), "part", ""), Names(parts), p.Text)
	p.Summary = fmt.Sprintf("in %s: %s", Count(len(parts), "part"), p.Summary)
	return p
}

// TooManyParts is a split by a column that has too many values.
func TooManyParts(column string, most int) Problem {
	return word("too_many_parts", Error,
		"%q has more than %s, so nothing was made; split by a coarser column, or raise max_parts",
		column, Count(most, "value"))
}

// PartsAlike is two values that would have one tab or spreadsheet.
func PartsAlike(column, a, b string) Problem {
	return word("parts_alike", Error,
		"two values of %q would give one name%s, so nothing was written; make them the same in the query, or tell "+
			"them apart",
		column, Private(fmt.Sprintf(" (%q and %q)", a, b)))
}

// NoSuchPart is a --part that the split does not have.
func NoSuchPart(value string, parts []string) Problem {
	return word("no_such_part", Error, "the split has no such part%s",
		Private(" as "+Quote(value)+"; "+Suggest(value, parts)))
}

// OtherPart is a tab or a spreadsheet that has one part's name, and holds another's rows.
func OtherPart(holder string) Problem {
	return word("other_part", Error,
		"the tab or spreadsheet of this name belongs to another part%s, so nothing was written; "+
			"give it its own name back", Private(", "+Quote(holder)))
}

// PartLeft is a part whose value the query no longer returns, in a mode that leaves its rows.
func PartLeft() Problem {
	return word("part_left", Info, "the query returns no rows for it any more, and this mode leaves those that it has")
}

// TwinFiles names spreadsheets that rival workers made, and used, under one name.
func TwinFiles(links []string) Problem {
	return word("twin_files", Warning, "two workers each made this spreadsheet, and only the first is kept in step; "+
		"copy what people typed in the other, and delete it: %s", strings.Join(links, ", "))
}

// NoTemplateTab is a template_tab that the spreadsheet lacks.
func NoTemplateTab(title string, titles []string) Problem {
	return word("no_template_tab", Error, "the spreadsheet has no tab %q for template_tab%s", title,
		Private("; "+Suggest(title, titles)))
}

// TemplateTabSynced is a template_tab that holds rows of the same sync.
func TemplateTabSynced(title string) Problem {
	return word("template_tab_synced", Error,
		"this sync writes the tab %q, so a copy would carry its rows elsewhere; "+
			"give template_tab a tab of its own", title)
}

// NotOursToShare is a spreadsheet that the sync has found, and did not make.
func NotOursToShare() Problem {
	return word("not_ours_to_share", Error,
		"a spreadsheet has this name that the sync did not make, and share applies only to those that it did, "+
			"so nothing was written; rename that one, or after renaming the sync, run it once with --adopt")
}

// AddressesRefused names the addresses that a file may not be shared with.
func AddressesRefused(addresses Sample) Problem {
	return word("addresses_refused", Warning,
		"some values of share's column are no addresses in google.share_domains, and got no access: %s", addresses)
}

// GrantsRefused names the addresses that Drive would not give access.
func GrantsRefused(addresses Sample) Problem {
	return word("grants_refused", Warning, "Drive refused to give some addresses access: %s", addresses)
}

// AllPartsFailed is a split of which no part is in step.
func AllPartsFailed() Problem {
	return word("all_parts_failed", Error, "every part has failed, and problems says why")
}

// FileUnread is a spreadsheet of a split that could not be opened, and whose value may have left the result.
func FileUnread(link string, err error) Problem {
	return word("file_unread", Warning,
		"the split's spreadsheet %s could not be opened, so it may be out of date%s", link, Private(": "+err.Error()))
}
