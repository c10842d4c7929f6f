package mapping

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

// CheckClaim fails if the tab's claim, or else its precedent, says that the sync must not write: an undo has paused
// it, or its rows would come from elsewhere than before. That is how a dev build would end up in a production sheet.
func (s Spec) CheckClaim(claim *grid.Claim) error {
	switch claim = cmp.Or(claim, s.Precedent); {
	case claim == nil:
		return nil
	case claim.Paused != "" && !s.Force:
		return problem.Paused(s.Name, claim.Paused)
	case s.Adopt:
		return nil
	case claim.Part != "" && s.Part != "" && PartKey(claim.Part) != PartKey(s.Part):
		return problem.OtherPart(claim.Part)
	case claim.Target != "" && claim.Target != s.Target:
		return problem.OtherTarget(claim.Target, s.Target)
	}
	for _, model := range slices.Sorted(maps.Keys(s.Builds)) {
		if before, isKnown := claim.Builds[model]; isKnown && !strings.EqualFold(before, s.Builds[model]) {
			return problem.OtherBuild(model, before, s.Builds[model])
		}
	}
	return nil
}
