package config

import (
	"cmp"
	_ "embed"
	"encoding"
	"encoding/json"
	"reflect"

	"sheetsync/mapping"

	"go.yaml.in/yaml/v3"

	"github.com/invopop/jsonschema"
)

//go:embed about.yaml
var aboutText []byte

// descriptions are by the name of a type, and then by key.
type descriptions map[string]map[string]string

// Schema returns the file's JSON Schema, made from the types that Load fills.
func Schema() ([]byte, error) {
	reflector := &jsonschema.Reflector{
		FieldNameTag:               "yaml",
		RequiredFromJSONSchemaTags: true,
		DoNotReference:             true,
		Anonymous:                  true,
		Mapper:                     scalarSchema,
	}
	schema := reflector.Reflect(&File{})
	var about descriptions
	if err := yaml.Unmarshal(aboutText, &about); err != nil {
		return nil, err
	}
	about.annotate(schema, reflect.TypeFor[File]())
	schema.Title = "sheetsync"
	schema.PatternProperties = map[string]*jsonschema.Schema{
		"^x-": {Description: "Ignored, so that it can hold anchors."},
	}
	return json.MarshalIndent(schema, "", "  ")
}

func anyOf(types ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, name := range types {
		schema.AnyOf = append(schema.AnyOf, &jsonschema.Schema{Type: name})
	}
	return schema
}

func orVariable(schemas ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: append(schemas, &jsonschema.Schema{Type: "string", Pattern: `\$\{`})}
}

// scalarSchema allows what the decoder does: text may look like a number, and anything may be a variable.
func scalarSchema(t reflect.Type) *jsonschema.Schema {
	text := anyOf("string", "number", "boolean", "null")
	switch target := reflect.New(t).Interface().(type) {
	case choices:
		known := &jsonschema.Schema{}
		for _, choice := range target.Choices() {
			known.Enum = append(known.Enum, choice)
		}
		return orVariable(known)
	case encoding.TextUnmarshaler, *Var, *Secret, *string:
		return text
	case *Names:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{text, {Type: "array", Items: text}}}
	case *Allowances:
		one := &jsonschema.Schema{}
		for _, choice := range mapping.Allowance("").Choices() {
			one.Enum = append(one.Enum, choice)
		}
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{one, {Type: "array", Items: one}}}
	case *bool:
		return orVariable(&jsonschema.Schema{Type: "boolean"})
	case *int:
		return orVariable(&jsonschema.Schema{Type: "integer"})
	default:
		return nil
	}
}

// annotate adds each key's description, and the short form of the mappings that have one.
func (about descriptions) annotate(schema *jsonschema.Schema, t reflect.Type) {
	switch {
	case t.Kind() == reflect.Pointer:
		about.annotate(schema, t.Elem())
	case t.Kind() == reflect.Map:
		about.annotate(schema.AdditionalProperties, t.Elem())
	case schema.Properties != nil:
		fields, short := fieldsOf(t)
		for key, field := range fields {
			property := schema.Properties.Value(key)
			about.annotate(property, field.Type)
			property.Description = cmp.Or(about[t.Name()][key], about["Job"][key])
		}
		if short != "" {
			long := *schema
			*schema = jsonschema.Schema{AnyOf: []*jsonschema.Schema{long.Properties.Value(short), &long}}
		}
	}
}
