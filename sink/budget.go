package sink

import (
	"unicode/utf8"

	"sheetsync/sink/grid"
)

// A tab holds 30,000 characters of metadata, keys included, for all of its markers and claims. The markers' share
// is set aside from the start, so that a tab whose claims fit on its first run never fills.
const (
	maxMetadata = 30_000

	// spareMarkers are for those that are sent alone, which prune none.
	spareMarkers = 8
	// maxSequence is how many batches a tab is expected to get: one a minute for 19 years.
	maxSequence = 9_999_999
)

// ClaimRoom is how many characters the tab has for claims, beside its markers and other programs' metadata.
func (t *Tab) ClaimRoom() int {
	longest := markerKey + markerText(t.ID, marker{number: maxSequence, token: newToken()})
	return maxMetadata - (keptMarkers+spareMarkers)*len(longest) - t.metadata.othersSize
}

// ClaimSize is how many characters the claims take, once some have been stored in place of their syncs' old ones.
func (t *Tab) ClaimSize(changed []grid.Claim) (size int) {
	for _, old := range t.metadata.claims {
		if !isReplaced(old, changed) {
			size += old.size
		}
	}
	for _, claim := range changed {
		if len(claim.Headers) > 0 {
			size += metadataSize(claimKey, claim.Encode(t.ID))
		}
	}
	return size
}

func metadataSize(key, value string) int { return utf8.RuneCountInString(key + value) }
