package sink

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/api/sheets/v4"
)

// A spreadsheet remembers some things that must outlast a tab or a grant. Each is a list of digests after its owner's.

type memory struct {
	id         int64
	key, owner string
	items      []string
}

func parseMemory(entry *sheets.DeveloperMetadata) (_ memory, isOne bool) {
	fields := strings.Fields(entry.MetadataValue)
	if entry.MetadataKey != withheldKey && entry.MetadataKey != formerKey || len(fields) == 0 {
		return memory{}, false
	}
	return memory{entry.MetadataId, entry.MetadataKey, fields[0], fields[1:]}, true
}

func short(text string) string { return digest(text)[:8] }

func (b *Book) recall(key, owner string) (items []string) {
	for _, m := range b.memories {
		if m.key == key && m.owner == short(owner) {
			items = append(items, m.items...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// remember stores a list, which must ascend, in place of what it has read under that key and owner.
func (b *Book) remember(ctx context.Context, key, owner string, items []string) error {
	if slices.Equal(items, b.recall(key, owner)) {
		return nil
	}
	var requests []*sheets.Request
	b.memories = slices.DeleteFunc(slices.Clone(b.memories), func(m memory) bool {
		isOld := m.key == key && m.owner == short(owner)
		if isOld {
			requests = append(requests, deleteMetadata(m.id))
		}
		return isOld
	})
	m := memory{b.unusedID(), key, short(owner), items}
	if len(items) > 0 {
		b.memories = append(b.memories, m)
		requests = append(requests, storeInBook(m.id, key, m.owner+" "+strings.Join(items, " ")))
	}
	return b.rewriteUntil(ctx, func(later *Book) bool { return later.usedIDs[m.id] }, requests...)
}

// Withheld returns the headers that a sync has held back from the spreadsheet.
func (b *Book) Withheld(sync string) []string { return b.recall(withheldKey, sync) }

// Withhold stores those headers, which must ascend.
func (b *Book) Withhold(ctx context.Context, sync string, headers []string) error {
	return b.remember(ctx, withheldKey, sync, headers)
}

// HasLost reports whether an address once had access by sheetsync's doing, and was remembered when it lost that.
func (b *Book) HasLost(address string) bool {
	return slices.Contains(b.recall(formerKey, b.ID), short(address))
}
