// Package simulation plays thousands of seeded stories, in which runs meet failing requests, rival workers and people
// who edit the tab. An oracle that shares no code with the product judges each tab afterwards.
//
// A story that fails prints the command that replays it:
//
//	go test ./integration/simulation -run 'TestSimulation$' -seed 417
package simulation
