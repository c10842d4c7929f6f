package sink

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"google.golang.org/api/sheets/v4"

	"sheetsync/sink/grid"
)

// The keys, their values and markerID are a stored format: tabs that earlier releases synced carry them.
const (
	markerKey = "sheetsync.marker" // "<tab id> <number> <token>"
	claimKey  = "sheetsync.claim"  // a storedClaim
	voidToken = "void"             // the token of a marker that was sent alone

	// These stand on the spreadsheet, and the others on a tab.
	initializedKey = "sheetsync.furnished" // "<spreadsheet id>"
	grantKey       = "sheetsync.grant"     // "<spreadsheet id's digest> <Unix time> <address> <address that Drive lists>"
)

// keptMarkers is how far back a marker still guards its id. The quota
// cannot fit so many writes into the 180 seconds that a late copy can live.
const keptMarkers = 256

// marker is a batch's ticket. Google refuses an id that is in use, and with it the whole batch,
// so of all the batches that were planned from one state of a tab, only one can apply.
type marker struct {
	id     int64
	number int
	token  string
}

// outdates reports whether the batch with marker m prunes an older one.
func (m marker) outdates(old marker) bool { return old.number <= m.number-keptMarkers }

type storedClaim struct {
	grid.Claim
	id   int64
	size int
}

// metadata is what syncs have stored on one tab.
type metadata struct {
	markers    []marker // ascending
	claims     []storedClaim
	othersSize int     // of other programs' metadata
	foreign    []int64 // what came along when the tab was duplicated from another
}

func parseMetadata(tab int64, entries []*sheets.DeveloperMetadata) metadata {
	var parsed metadata
	for _, entry := range entries {
		m := marker{id: entry.MetadataId}
		size := metadataSize(entry.MetadataKey, entry.MetadataValue)
		var owner int64
		switch entry.MetadataKey {
		case markerKey:
			if _, err := fmt.Sscan(entry.MetadataValue, &owner, &m.number, &m.token); err == nil && owner == tab {
				parsed.markers = append(parsed.markers, m)
				continue
			}
		case claimKey:
			if claim, owner, err := grid.DecodeClaim(entry.MetadataValue); err == nil && owner == tab {
				parsed.claims = append(parsed.claims, storedClaim{claim, entry.MetadataId, size})
				continue
			}
		default:
			parsed.othersSize += size
			continue
		}
		parsed.foreign = append(parsed.foreign, entry.MetadataId)
	}
	slices.SortFunc(parsed.markers, func(a, b marker) int { return a.number - b.number })
	return parsed
}

func (m metadata) sequence() int {
	if len(m.markers) == 0 {
		return 0
	}
	return m.markers[len(m.markers)-1].number
}

// Sequence is the number of the tab's latest batch.
func (t *Tab) Sequence() int { return t.metadata.sequence() }

// WrittenSince reports whether a batch has changed the tab after the one with that number.
func (t *Tab) WrittenSince(sequence int) bool {
	return slices.ContainsFunc(t.metadata.markers,
		func(m marker) bool { return m.number > sequence && m.token != voidToken })
}

// Claim returns what the named sync remembers in this tab, or nil.
func (t *Tab) Claim(sync string) *grid.Claim {
	for _, claim := range t.metadata.claims {
		if claim.Sync == sync {
			return &claim.Claim
		}
	}
	return nil
}

// Claims returns what every sync remembers in this tab.
func (t *Tab) Claims() []grid.Claim {
	claims := make([]grid.Claim, len(t.metadata.claims))
	for i, stored := range t.metadata.claims {
		claims[i] = stored.Claim
	}
	return claims
}

func (t *Tab) nextMarker() marker {
	number := t.Sequence() + 1
	for t.book.usedIDs[markerID(t.ID, number)] {
		number++
	}
	return marker{markerID(t.ID, number), number, newToken()}
}

func newToken() string { return rand.Text()[:12] }

func markerID(tab int64, number int) int64 { return metadataID(fmt.Sprintf("%d %d", tab, number)) }

func metadataID(seed string) int64 {
	sum := sha256.Sum256([]byte(seed))
	return int64(binary.BigEndian.Uint32(sum[:])%math.MaxInt32) + 1
}

func (t *Tab) mark(m marker) *sheets.Request {
	return t.store(m.id, markerKey, markerText(t.ID, m))
}

func markerText(tab int64, m marker) string { return fmt.Sprintf("%d %d %s", tab, m.number, m.token) }

// metadataRequests returns the requests that store a marker and any claims. What those outdate goes first, to make room.
func (t *Tab) metadataRequests(m marker, claims []grid.Claim) (requests []*sheets.Request) {
	for _, id := range t.metadata.foreign {
		requests = append(requests, deleteMetadata(id))
	}
	for _, old := range t.metadata.markers {
		if m.outdates(old) {
			requests = append(requests, deleteMetadata(old.id))
		}
	}
	for _, old := range t.metadata.claims {
		if isReplaced(old, claims) {
			requests = append(requests, deleteMetadata(old.id))
		}
	}
	requests = append(requests, t.mark(m))
	for _, claim := range claims {
		if len(claim.Headers) > 0 {
			requests = append(requests, t.store(0, claimKey, claim.Encode(t.ID)))
		}
	}
	return requests
}

func isReplaced(old storedClaim, claims []grid.Claim) bool {
	return slices.ContainsFunc(claims, func(claim grid.Claim) bool { return claim.Sync == old.Sync })
}

// deleteMetadata deletes the metadata with an id, if there is any.
func deleteMetadata(id int64) *sheets.Request {
	// Without its id, the lookup would match all metadata.
	lookup := &sheets.DeveloperMetadataLookup{MetadataId: id, ForceSendFields: []string{"MetadataId"}}
	return &sheets.Request{DeleteDeveloperMetadata: &sheets.DeleteDeveloperMetadataRequest{
		DataFilter: &sheets.DataFilter{DeveloperMetadataLookup: lookup},
	}}
}

// applied notes that the batch with the latest marker has applied, and its metadataRequests with it.
func (m *metadata) applied(latest marker) {
	m.markers = append(slices.DeleteFunc(m.markers, latest.outdates), latest)
	m.foreign = nil
}

func (t *Tab) store(id int64, key, value string) *sheets.Request {
	onTab := &sheets.DeveloperMetadataLocation{SheetId: t.ID, ForceSendFields: []string{"SheetId"}}
	return storeAt(onTab, id, key, value)
}

func storeInBook(id int64, key, value string) *sheets.Request {
	return storeAt(&sheets.DeveloperMetadataLocation{Spreadsheet: true}, id, key, value)
}

func storeAt(at *sheets.DeveloperMetadataLocation, id int64, key, value string) *sheets.Request {
	entry := &sheets.DeveloperMetadata{
		MetadataId: id, MetadataKey: key, MetadataValue: value, Visibility: "DOCUMENT", Location: at,
	}
	return &sheets.Request{CreateDeveloperMetadata: &sheets.CreateDeveloperMetadataRequest{DeveloperMetadata: entry}}
}
