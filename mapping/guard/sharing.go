package guard

import (
	"maps"
	"slices"

	"sheetsync/mapping/problem"
)

// Readers are those of one part: who has access by the sync's doing, and who is to have it.
type Readers struct{ Now, Wanted []string }

// CheckSharing fails if a run would open the parts of a split to each other's readers, as a bad join does.
func CheckSharing(parts []Readers) error {
	has, gains, loses := map[string]bool{}, map[string]bool{}, map[string]bool{}
	before, after := 0, 0
	for _, part := range parts {
		before, after = before+len(part.Now), after+len(part.Wanted)
		for _, address := range part.Now {
			has[address], loses[address] = true, loses[address] || !slices.Contains(part.Wanted, address)
		}
		for _, address := range part.Wanted {
			gains[address] = gains[address] || !slices.Contains(part.Now, address)
		}
	}
	var gainers problem.Sample
	for _, address := range slices.Sorted(maps.Keys(has)) {
		if gains[address] && !loses[address] {
			gainers.Add(problem.Value(address))
		}
	}
	if gainers.Count >= 2 && after >= 2*before {
		return problem.SharingSpreads(gainers, before, after)
	}
	return nil
}
