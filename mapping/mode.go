package mapping

// Mode is what a sync does to a tab's rows.
type Mode struct {
	Keyed   bool // it matches rows by identifier, and not by their place
	Updates bool // it rewrites a record that differs
	Adds    bool // it inserts a record that is missing
	Clears  bool // it empties the synced cells of a record that left the query,
	Deletes bool // or deletes its row, if nothing of people's is in it
}

// ModeName is a mode as the file spells it.
type ModeName string

// Choices lists the modes.
func (ModeName) Choices() []string {
	return []string{"update", "upsert", "add", "mirror", "append", "overwrite"}
}

// Mode returns what the named mode does. This is the only place that knows.
func (name ModeName) Mode() Mode {
	return map[ModeName]Mode{
		"update":    {Keyed: true, Updates: true},
		"upsert":    {Keyed: true, Updates: true, Adds: true},
		"add":       {Keyed: true, Adds: true},
		"mirror":    {Keyed: true, Updates: true, Adds: true, Clears: true, Deletes: true},
		"append":    {Adds: true},
		"overwrite": {Updates: true, Adds: true, Clears: true, Deletes: true},
	}[name]
}

// Positional reports whether the table's nth record is to be the result's nth row.
func (m Mode) Positional() bool { return !m.Keyed && m.Updates }

// KeepsLeavers reports whether m updates records, and leaves alone those that left the query.
func (m Mode) KeepsLeavers() bool { return m.Updates && !m.Clears }
