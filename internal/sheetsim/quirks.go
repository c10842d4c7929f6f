package sheetsim

// Quirks are the facts about Google that nobody has verified. Each can be played either way.
type Quirks struct {
	BlankSpills      bool // read as formulas, the cells that an array formula fills are blank
	CountsPacked     bool // the limit on a request's size is on its compressed bytes
	ClipsEarly       bool // a reply's ranges are cut to the grid as it was before the batch
	AppliesAnyway    bool // a batch applies, though it is refused for a range of its reply
	GrowsTables      bool // a row that is inserted under a Table, and inherits from it, joins it
	HidesNewRows     bool // a row that inherits from a hidden one is hidden
	RespellsInUS     bool // a formula reads back with commas and points, whatever the locale
	CopiesProperties bool // a copy of a file has its properties in Drive
	FillsCheckboxes  bool // a blank cell that gets a checkbox holds FALSE
	GrowsFormats     bool // a conditional format takes in a row that is inserted under it, and inherits from it
	DragsRangeEnds   bool // a range whose first or last row is moved goes on ending at that row
}

// QuirksOf returns the combination with a number. Each bit of that decides one quirk.
func QuirksOf(number int) Quirks {
	bit := func(n int) bool { return number>>n&1 == 1 }
	return Quirks{bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6), bit(7), bit(8), bit(9), bit(10)}
}
