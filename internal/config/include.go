package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// included is what a file may hold that another includes.
type included struct {
	Place
	Defaults Sync               `yaml:"defaults"`
	Syncs    map[string]*Sync   `yaml:"syncs"`
	Imports  map[string]*Import `yaml:"imports"`
}

// include adds the jobs of the files that the main one includes.
func (d *decoder) include(mainDefaults, targetDefaults []pair) {
	f := d.file
	for _, path := range d.includedPaths() {
		root, err := readYAML(path)
		if err != nil {
			d.problems = append(d.problems, asProblems(path, err)...)
			continue
		}
		d.path = path
		d.defaults = layer(layer(mainDefaults, d.pairsUnder(d.pairs(root, ""), "defaults")), targetDefaults)
		var part included
		d.decode(root, reflect.ValueOf(&part).Elem(), "")
		f.Syncs, f.Imports = adopt(d, f.Syncs, part.Syncs), adopt(d, f.Imports, part.Imports)
	}
	d.path = f.Path
}

func asProblems(path string, err error) Problems {
	if problems, ok := errors.AsType[Problems](err); ok {
		return problems
	}
	return Problems{{File: path, Text: err.Error()}}
}

// includedPaths returns each file once, apart from the main one.
func (d *decoder) includedPaths() (paths []string) {
	f := d.file
	main, _ := os.Stat(f.Path) // it has just been read
	seen := []os.FileInfo{main}
	for _, pattern := range f.Include {
		matches, err := f.glob(pattern)
		if (err != nil || len(matches) == 0) && f.knows("include") {
			d.refuse(&f.Place, "include",
				"%q matches no file; a pattern is relative to this file, and * does not cross a /", pattern)
		}
		for _, path := range matches {
			info, err := os.Stat(path)
			if err == nil && !info.IsDir() &&
				!slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				paths, seen = append(paths, path), append(seen, info)
			}
		}
	}
	return paths
}

// glob takes no sign in the file's own folder for a wildcard.
func (f *File) glob(pattern string) ([]string, error) {
	if filepath.IsAbs(pattern) {
		return filepath.Glob(pattern)
	}
	dir := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(f.Dir())
	return filepath.Glob(filepath.Join(dir, pattern))
}

// adopt adds jobs to those that there are.
func adopt[T placed](d *decoder, all, more map[string]T) map[string]T {
	if all == nil {
		all = map[string]T{}
	}
	for name, job := range more {
		if other, isTaken := all[name]; isTaken {
			d.report(job.place(), nameTaken(other.place()))
		} else {
			all[name] = job
		}
	}
	return all
}

func nameTaken(other *Place) error {
	return fmt.Errorf("the job at %s:%d has this name too; rename one", other.file, other.line)
}
