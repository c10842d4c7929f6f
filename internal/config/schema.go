package config

import (
	"encoding"
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"
)

// Schema returns the file's JSON Schema, made from the types that Load fills.
func Schema() ([]byte, error) {
	reflector := &jsonschema.Reflector{
		FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, DoNotReference: true, Anonymous: true, Mapper: scalarSchema,
	}
	schema := reflector.Reflect(&File{})
	annotate(schema, reflect.TypeFor[File]())
	schema.Title = "sheetsync"
	schema.PatternProperties = map[string]*jsonschema.Schema{"^x-": {Description: "Ignored, so that it can hold anchors."}}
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
	case *bool:
		return orVariable(&jsonschema.Schema{Type: "boolean"})
	case *int:
		return orVariable(&jsonschema.Schema{Type: "integer"})
	default:
		return nil
	}
}

// annotate adds each key's description, and the short form of the mappings that have one.
func annotate(schema *jsonschema.Schema, t reflect.Type) {
	switch {
	case t.Kind() == reflect.Pointer:
		annotate(schema, t.Elem())
	case t.Kind() == reflect.Map:
		annotate(schema.AdditionalProperties, t.Elem())
	case schema.Properties != nil:
		fields, short := fieldsOf(t)
		for key, field := range fields {
			property := schema.Properties.Value(key)
			annotate(property, field.Type)
			property.Description = field.Tag.Get("about")
		}
		if short != "" {
			long := *schema
			*schema = jsonschema.Schema{AnyOf: []*jsonschema.Schema{long.Properties.Value(short), &long}}
		}
	}
}
