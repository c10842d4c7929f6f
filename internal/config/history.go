package config

import (
	"cmp"
	"fmt"
	"path/filepath"

	"sheetsync/model/engines"

	"github.com/dustin/go-humanize"
)

// History says where runs are remembered, and for how long.
type History struct {
	Place
	Enabled   bool     `yaml:"enabled" short:""`
	Path      string   `yaml:"path"`
	Warehouse string   `yaml:"warehouse"`
	Keep      Duration `yaml:"keep"`
	MaxSize   Size     `yaml:"max_size"`
}

func (h *History) setDefaults() {
	h.Enabled = true
	h.Keep = Duration(30 * day)
	h.MaxSize = 1_000_000_000
}

// Size is a number of bytes.
type Size int64

// UnmarshalText reads a size such as 500MB.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if *s = Size(bytes); err != nil || *s <= 0 {
		return fmt.Errorf("%q is not a size; write one such as 500MB or 2GB", text)
	}
	return nil
}

func checkHistory(c *checker) {
	h := &c.file.History
	if h.has("path") && h.has("warehouse") {
		c.refuse(&h.Place, "warehouse", "path is set too; keep one of them")
	}
	if !h.knows("warehouse") || h.Warehouse == "" {
		return
	}
	checkWarehouseName(c, &h.Place, h.Warehouse)
	if w := c.file.Warehouses[h.Warehouse]; w != nil && w.Engine != nil && !engines.IsPostgres(string(w.URL)) {
		c.refuse(&h.Place, "warehouse", "a shared history needs PostgreSQL, and %q is not that", h.Warehouse)
	}
}

// HistoryPath returns where the history's file is, and whether it is this file that says so.
func (f *File) HistoryPath() (path string, isNamed bool) {
	if f.History.Path != "" {
		return f.resolve(f.History.Path), true
	}
	return cmp.Or(f.defaultHistory, filepath.Join(f.Dir(), ".sheetsync", "history.db")), false
}
