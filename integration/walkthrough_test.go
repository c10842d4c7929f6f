package integration

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"sheetsync/integration/stage"
	"sheetsync/internal/sheetsim"
)

// reader follows the walkthrough.
type reader struct {
	*stage.Stage
	t    *testing.T
	runs map[string]string // the real id for each that the page has
}

func TestTheWalkthroughComesOutAsShown(t *testing.T) {
	t.Parallel()
	r := reader{stage.New(t, stage.Postgres.Database(t)), t, map[string]string{}}
	r.Sheets.Edit("SPREADSHEET_ID", func(book *sheetsim.Book) { book.AddTab("Sheet1") })
	for _, b := range blocksOf(t, "../docs/walkthrough.md") {
		switch b.language + " " + b.directive {
		case "sql ":
			r.DB.Run(b.text)
		case "console ":
			for _, step := range strings.Split(b.text, "$ ")[1:] {
				command, output, _ := strings.Cut(step, "\n")
				r.enter(strings.Fields(command), output)
			}
		case "yaml config.yaml is":
			stage.Want(t, "the file", string(stage.ReadFile(t, filepath.Join(r.Dir, "config.yaml"))), b.text)
			r.save(b.text)
		case "yaml config.yaml becomes":
			r.save(b.text)
		case "text the tab is", "text people make the tab":
			r.lookAtTab(b)
		default:
			t.Fatalf("no test knows what to do with:\n%s", b.text)
		}
	}
}

// save writes the file, with the local server in place of Google.
func (r reader) save(text string) {
	r.Write("config.yaml", strings.Replace(text, "google:\n", "google:\n  endpoint: "+r.URL+"\n", 1))
}

func (r reader) lookAtTab(b block) {
	drawn := readDrawing(strings.Split(b.text, "\n"))
	r.Sheets.Edit("SPREADSHEET_ID", func(book *sheetsim.Book) {
		tab := book.Tab("customers")
		for row := 0; strings.HasPrefix(b.directive, "people") && drawn[row][0] != nil; row++ {
			tab.Set(row, 0, drawn[row]...)
		}
		stage.Want(r.t, "the tab", fmt.Sprint(tab.Values()),
			fmt.Sprint(new(sheetsim.Book).AddTab("", drawn...).Values()))
	})
}

var (
	runID = regexp.MustCompile(`(?m)^  run (\w+)$`)
	// What differs each time: moments, durations, and the id of a tab.
	passing = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T][\d:.]+(Z| UTC)|\d+\.\d s|gid=\d+`)
)

func (r reader) enter(command []string, shown string) {
	if command[0] == "export" {
		return // the stage has its own warehouse
	}
	args := command[1:]
	for i, arg := range args {
		args[i] = cmp.Or(r.runs[arg], arg)
	}
	p := r.Start(args...)
	var printed string
	if len(args) == 0 { // the worker
		stage.Eventually(r.t, "the worker has started", func() bool { return p.Err.String() != "" })
		printed = p.Err.String()
		p.Signal(syscall.SIGINT)
	}
	_ = p.Wait() // what it prints says how it ended
	printed += p.Out.String()
	if onPage, actual := runID.FindStringSubmatch(shown), runID.FindStringSubmatch(printed); onPage != nil &&
		actual != nil {
		r.runs[onPage[1]] = actual[1]
	}
	for onPage, actual := range r.runs {
		printed = strings.ReplaceAll(printed, actual, onPage)
	}
	if passing.ReplaceAllString(printed, "") != passing.ReplaceAllString(shown, "") {
		r.t.Errorf("$ %s\n%s", strings.Join(command, " "), printed)
	}
}
