package mapping

import (
	"hash/maphash"
)

// counter counts records without holding them. Each identifier sets one bit,
// so the count is never too high: at 20 million it is 2% too low.
type counter struct {
	count int
	seed  maphash.Seed
	bits  []uint64 // nil where rows have no identifier
}

func (c *counter) add(key string) {
	if c.bits == nil {
		c.count++
		return
	}
	hash := maphash.String(c.seed, key)
	word, bit := &c.bits[hash/64%uint64(len(c.bits))], uint64(1)<<(hash%64)
	if *word&bit == 0 {
		*word |= bit
		c.count++
	}
}

// CountOnly drops the records, and from now on only counts them, to learn whether they would fit.
func (r *Records) CountOnly() {
	if r.counted != nil {
		return
	}
	r.counted = &counter{count: len(r.rows), seed: maphash.MakeSeed()}
	if r.spec.Mode.Keyed {
		const words = 8 << 20
		r.counted.count, r.counted.bits = 0, make([]uint64, words)
	}
	for key, record := range r.index {
		if record != rejected {
			r.counted.add(key)
		}
	}
	r.rows, r.index = nil, map[string]int32{}
}

// OnlyCounts reports whether the records have been dropped.
func (r *Records) OnlyCounts() bool { return r.counted != nil }
