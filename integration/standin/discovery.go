package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// discovery is BigQuery's discovery document, which ships with Google's client.
type discovery struct {
	Parameters object
	Schemas    map[string]schema
	Resources  map[string]struct{ Methods map[string]method }
}

type method struct {
	HTTPMethod, FlatPath string
	Parameters           object
	Request, Response    schema
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       string
	Properties map[string]schema
	Items      *schema
}

func readDiscovery(t testing.TB) (document discovery) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "google.golang.org/api/bigquery/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "bigquery-api.json"))
	if err != nil || json.Unmarshal(text, &document) != nil {
		t.Fatal("cannot read the discovery document: ", err)
	}
	return document
}

// conforms checks a body against its schema.
func (d discovery) conforms(t testing.TB, s schema, body []byte) {
	var v any
	if json.Unmarshal(body, &v) == nil && s.Ref != "" {
		if err := d.check(s, v, s.Ref); err != nil {
			t.Error(err)
		}
	}
}

// check returns where a value departs from a schema.
func (d discovery) check(s schema, v any, path string) error {
	if s.Ref != "" {
		s = d.Schemas[s.Ref]
	}
	kind := map[string]string{
		"object": "map[string]interface {}", "array": "[]interface {}",
		"string": "string", "boolean": "bool", "integer": "float64",
	}[s.Type]
	if s.Type == "any" {
		return nil
	}
	if kind != fmt.Sprintf("%T", v) {
		return fmt.Errorf("%s is a %T, and the document says %q", path, v, s.Type)
	}
	fields, _ := v.(object)
	items, _ := v.([]any)
	var err error
	for name, field := range fields {
		err = cmp.Or(err, d.check(s.Properties[name], field, path+"."+name))
	}
	for _, item := range items {
		err = cmp.Or(err, d.check(*s.Items, item, path+"[]"))
	}
	return err
}
