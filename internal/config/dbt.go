package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sheetsync/mapping/problem"
)

// manifest is the part of dbt's manifest.json that names relations. It is read once, and only if it is needed.
type manifest struct {
	Metadata struct {
		Project string `json:"project_name"`
	} `json:"metadata"`
	Nodes map[string]dbtNode `json:"nodes"`

	path string
	read bool
	err  error
}

type dbtNode struct {
	Type     string          `json:"resource_type"`
	Package  string          `json:"package_name"`
	Name     string          `json:"name"`
	Relation string          `json:"relation_name"`
	Version  json.RawMessage `json:"version"` // a number or a string
	Latest   json.RawMessage `json:"latest_version"`
}

func (m *manifest) load() error {
	if !m.read {
		text, err := readText(m.path)
		m.read = true
		if err == nil {
			err = json.Unmarshal(text, m)
		}
		if err != nil {
			m.err = fmt.Errorf("cannot read dbt's manifest (%w); run dbt compile, or set dbt.manifest", err)
		}
	}
	return m.err
}

// relation returns the table of a model, seed or snapshot, named as name or package.name.
func (m *manifest) relation(name string) (string, error) {
	var found []dbtNode
	var names []string
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		node := m.Nodes[id]
		isLatest := strings.Trim(string(node.Version), `"`) == strings.Trim(string(node.Latest), `"`)
		if !slices.Contains([]string{"model", "seed", "snapshot"}, node.Type) || !isLatest {
			continue
		}
		names = append(names, node.Name)
		if node.Name == name || node.Package+"."+node.Name == name {
			found = append(found, node)
		}
	}
	if own := slices.IndexFunc(found, func(node dbtNode) bool { return node.Package == m.Metadata.Project }); own >= 0 {
		found = found[own : own+1]
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("dbt's manifest has no model %q; %s", name, problem.Suggest(name, names))
	case len(found) > 1:
		return "", fmt.Errorf("more than one package has a model %q; write it as %s.%[1]s", name, found[0].Package)
	case found[0].Relation == "":
		return "", fmt.Errorf("the model %q is ephemeral, so it has no table; materialize it as a view or a table", name)
	}
	return found[0].Relation, nil
}
