package record

import (
	"regexp"
	"slices"
	"strings"

	"sheetsync/mapping/problem"
	"sheetsync/sink/grid"
)

var (
	addressGap = regexp.MustCompile(`[\r\n,;]+`)
	// A space ends only a whole address. The end of "bob smith@example.com" is somebody else's.
	oneAddress  = regexp.MustCompile(`[^\s@][^@]*@\S*|\S.*`)
	addressForm = regexp.MustCompile(`^[A-Za-z0-9._+'-]{1,64}@([A-Za-z0-9.-]+)$`)
)

// Addresses reads lists of email addresses. It refuses what is no plain address in exactly one of the domains.
func Addresses(lists, domains []string) (addresses []string, refused problem.Sample) {
	refused = problem.LongSample()
	var all []string
	for _, item := range addressGap.Split(strings.Join(lists, ","), -1) {
		all = append(all, oneAddress.FindAllString(strings.TrimSpace(item), -1)...)
	}
	for _, address := range grid.Distinct(all) {
		parts := addressForm.FindStringSubmatch(address)
		isAllowed := func(domain string) bool { return strings.EqualFold(domain, parts[1]) }
		switch {
		case parts != nil && slices.ContainsFunc(domains, isAllowed):
			addresses = append(addresses, strings.ToLower(address))
		default:
			refused.Add(problem.Value(address))
		}
	}
	return grid.Distinct(addresses), refused
}
