// Package dbt reads a dbt project's Manifest, which says where each model was built.
package dbt

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sheetsync/mapping/problem"
)

// Manifest is the part of dbt's manifest.json that names relations.
type Manifest struct {
	Metadata struct {
		Project string `json:"project_name"`
	} `json:"metadata"`
	Nodes map[string]node `json:"nodes"`
}

type node struct {
	Type     string          `json:"resource_type"`
	Package  string          `json:"package_name"`
	Name     string          `json:"name"`
	Relation string          `json:"relation_name"`
	Version  json.RawMessage `json:"version"` // a number or a string
	Latest   json.RawMessage `json:"latest_version"`
}

// ParseManifest reads the text of a manifest.json.
func ParseManifest(text []byte) (*Manifest, error) {
	manifest := &Manifest{}
	return manifest, json.Unmarshal(text, manifest)
}

// Relation returns the table of a model, seed or snapshot, named as name or package.name.
func (m *Manifest) Relation(name string) (string, error) {
	var found []node
	var names []string
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		n := m.Nodes[id]
		isLatest := strings.Trim(string(n.Version), `"`) == strings.Trim(string(n.Latest), `"`)
		if !slices.Contains([]string{"model", "seed", "snapshot"}, n.Type) || !isLatest {
			continue
		}
		names = append(names, n.Name)
		if n.Name == name || n.Package+"."+n.Name == name {
			found = append(found, n)
		}
	}
	isOwn := func(n node) bool { return n.Package == m.Metadata.Project }
	if own := slices.IndexFunc(found, isOwn); own >= 0 {
		found = found[own : own+1]
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("dbt's manifest has no model %q; %s", name, problem.Suggest(name, names))
	case len(found) > 1:
		return "", fmt.Errorf("more than one package has a model %q; write it as %s.%[1]s", name, found[0].Package)
	case found[0].Relation == "":
		return "", fmt.Errorf("the model %q is ephemeral, so it has no table; materialize it as a view or a table",
			name)
	}
	return found[0].Relation, nil
}
