package config

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// pair is one key of a mapping, with its value.
type pair struct {
	key, value *yaml.Node
	inherited  bool
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return resolve(node).Tag == "!!null" }

// pairs returns a mapping's keys, with those that it merges in standing where the << does.
func (d *decoder) pairs(node *yaml.Node, path string) []pair {
	return d.merge(resolve(node), path, map[*yaml.Node]bool{})
}

// merge visits each mapping once, so that anchors which refer to each other cost no more than their text.
func (d *decoder) merge(node *yaml.Node, path string, visited map[*yaml.Node]bool) []pair {
	if visited[node] || isNull(node) {
		return nil
	}
	visited[node] = true
	if node.Kind != yaml.MappingNode {
		d.fail(node, path, "keys with values belong here, one on each line, as in name: value")
		return nil
	}
	taken := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key := resolve(entry[0])
		if line, twice := taken[key.Value]; twice && key.Tag != "!!merge" {
			d.fail(key, path, "%q is set twice; it also stands in line %d", key.Value, line)
		}
		taken[key.Value] = key.Line
	}
	var pairs []pair
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := resolve(entry[0]), resolve(entry[1])
		if key.Tag != "!!merge" {
			pairs = append(pairs, pair{key: key, value: value})
			continue
		}
		var merged []pair
		for _, source := range itemsOf(value) {
			merged = append(merged, d.merge(resolve(source), path, visited)...)
		}
		for _, p := range merged {
			if _, overridden := taken[p.key.Value]; !overridden {
				pairs = append(pairs, p)
				taken[p.key.Value] = p.key.Line
			}
		}
	}
	return pairs
}

// itemsOf returns the items of a list. Any other node stands for a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// Of each of these groups a job has one key, so setting any overrides them all.
var (
	QueryKeys       = []string{"query", "query_file", "table", "dbt_model"}
	spreadsheetKeys = []string{"spreadsheet", "spreadsheet_name"}
)

// withDefaults puts the defaults that a job does not override before its own keys. Vars add up.
func (d *decoder) withDefaults(own []pair, target any) []pair {
	_, isSync := target.(*Sync)
	_, isImport := target.(*Import)
	var inherited []pair
	for _, p := range d.defaults {
		key := p.key.Value
		applies := isSync && target != &d.file.Defaults || isImport && slices.Contains(importDefaults, key)
		if applies && (key == "vars" || !overrides(own, key)) {
			inherited = append(inherited, pair{p.key, p.value, true})
		}
	}
	return append(inherited, own...)
}

var importDefaults = []string{"warehouse", "schedule", "timezone", "catch_up", "stale_after"}

// overrides reports whether a job sets a key, or another of its group.
func overrides(own []pair, key string) bool {
	keys := []string{key}
	for _, group := range [][]string{QueryKeys, spreadsheetKeys} {
		if slices.Contains(group, key) {
			keys = group
		}
	}
	return slices.ContainsFunc(own, func(p pair) bool { return slices.Contains(keys, p.key.Value) })
}
