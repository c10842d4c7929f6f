package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sheetsync/internal/dbt"
	"sheetsync/mapping/problem"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say how to load a file.
type Options struct {
	Env     func(name string) (string, bool)
	Vars    map[string]string // from --var
	Offline bool              // variables may be unset, and keys and manifests missing
}

// Load reads and checks a file. If it has problems, the error is Problems, and the
// file is returned as far as it could be read, or nil if it is not YAML at all.
func Load(name string, options Options) (*File, error) {
	text, err := readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; name the file with --config, or make one with: sheetsync init", name)
	}
	if err != nil {
		return nil, err
	}
	root, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	d := &decoder{file: &File{Path: name}, options: options}
	for _, p := range d.pairs(root, "") {
		if p.key.Value == "defaults" {
			d.defaults = d.pairs(p.value, "defaults")
		}
	}
	d.decode(root, reflect.ValueOf(d.file).Elem(), "")
	d.file.defaultHistory, _ = options.Env("SHEETSYNC_HISTORY")
	d.check()
	if len(d.problems) > 0 {
		return d.file, d.problems.Sorted()
	}
	return d.file, nil
}

// readText reads a file as editors save it, with or without a byte-order mark.
func readText(name string) ([]byte, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

var (
	yamlError   = regexp.MustCompile(`^yaml: (?:line ([0-9]+): )?(.*)`)
	pastedSpace = regexp.MustCompile(`(?m)^ *(\w+:)?\x{a0}`) // in the indent, or after a key
)

func parse(name string, text []byte) (*yaml.Node, error) {
	var first, second yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(text))
	err := documents.Decode(&first)
	if pasted := pastedSpace.FindIndex(text); pasted != nil {
		line := 1 + bytes.Count(text[:pasted[0]], []byte("\n"))
		const cause = "this line has a no-break space, as pasted text often does, " +
			"and YAML does not take that for a space; type a plain one"
		return nil, Problems{{File: name, Line: line, Text: cause}}
	}
	if errors.Is(err, io.EOF) {
		return nil, Problems{{File: name, Text: "the file is empty; sheetsync init writes a starter"}}
	}
	if err == nil {
		if err = documents.Decode(&second); errors.Is(err, io.EOF) || err == nil && isNull(second.Content[0]) {
			return first.Content[0], nil
		}
	}
	if err == nil {
		return nil, Problems{
			{File: name, Line: second.Line, Text: "a second YAML document starts here; take the --- out"},
		}
	}
	problem := Problem{File: name, Text: err.Error()}
	if parts := yamlError.FindStringSubmatch(err.Error()); parts != nil {
		problem.Line, _ = strconv.Atoi(parts[1]) // 0 if it names none
		problem.Text = "this is not valid YAML (" + parts[2] + "); " +
			"save it as UTF-8, indent with plain spaces and no tabs, leave out ``` fences, " +
			"and quote values that hold : # { * or @"
	}
	return nil, Problems{problem}
}

// Dir is what the file's paths are relative to.
func (f *File) Dir() string { return filepath.Dir(f.Path) }

func (f *File) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Dir(), name)
}

// Jobs returns the syncs and then the imports, in the file's order.
func (f *File) Jobs() []*Job {
	var jobs []*Job
	for _, sync := range InOrder(f.Syncs) {
		jobs = append(jobs, &sync.Job)
	}
	for _, imported := range InOrder(f.Imports) {
		jobs = append(jobs, &imported.Job)
	}
	return jobs
}

// Select returns the jobs that the names or globs mean; none means all.
// A job that is not enabled is selected only by its exact name.
func (f *File) Select(patterns []string) ([]*Job, error) {
	var names []string
	var selected []*Job
	unused := slices.Clone(patterns)
	for _, job := range f.Jobs() {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, job.Name) // a bad pattern matches nothing
			return pattern == job.Name || matched && job.Enabled
		}
		if len(patterns) == 0 && job.Enabled || slices.ContainsFunc(patterns, matches) {
			selected = append(selected, job)
		}
		names, unused = append(names, job.Name), slices.DeleteFunc(unused, matches)
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("%s has no enabled job %q; %s", f.Path, unused[0], problem.Suggest(unused[0], names))
	}
	return selected, nil
}

// Unready returns what an offline load passed over and a preview of the job needs, or nil.
func (f *File) Unready(job *Job) error {
	needed := func(p Problem) bool {
		own, isOwn := strings.CutPrefix(p.Key, job.path+".")
		return isOwn && (job.Import != nil || !slices.Contains(spreadsheetKeys, own)) ||
			job.Import != nil &&
				strings.HasPrefix(p.Key, "google.") || strings.HasPrefix(p.Key, "warehouses."+job.Warehouse+".")
	}
	if problems := slices.DeleteFunc(slices.Clone(f.deferred), func(p Problem) bool { return !needed(p) }); len(
		problems,
	) > 0 {
		return problems.Sorted()
	}
	return nil
}

func (f *File) readManifest() (manifest *dbt.Manifest, err error) {
	text, err := readText(f.resolve(f.DBT.Manifest))
	if err == nil {
		manifest, err = dbt.ParseManifest(text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read dbt's manifest (%w); run dbt compile, or set dbt.manifest", err)
	}
	return manifest, nil
}
