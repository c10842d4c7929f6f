// Package seeded runs property tests from a fixed seed, so that they give the same result each time.
package seeded

import (
	"flag"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var configure sync.Once

// Check tests a property. The first call in a package sets how many cases each
// gets. The flags -rapid.seed and -rapid.checks override both, to search further.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	configure.Do(func() {
		defaults := map[string]string{
			"rapid.seed":       "1",
			"rapid.checks":     strconv.Itoa(cases),
			"rapid.nofailfile": "true",
		}
		flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
		for name, value := range defaults {
			if err := flag.Set(name, value); err != nil {
				t.Error(err)
			}
		}
	})
	rapid.Check(t, property)
}
