package dbt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sheetsync/mapping/problem"
)

// Connection is one output of a profile, in the terms of a warehouse in our own file.
type Connection struct {
	URL, Password, PrivateKey, Passphrase, Credentials string
}

// Env looks up a variable.
type Env func(name string) (string, bool)

type profile struct {
	Target  string                          `yaml:"target"`
	Outputs map[string]map[string]yaml.Node `yaml:"outputs"`
}

// Connect reads the text of a profiles.yml. Without a target, it takes the one that dbt would.
func Connect(text []byte, name, target string, env Env) (Connection, error) {
	var profiles map[string]profile
	if err := yaml.Unmarshal(text, &profiles); err != nil {
		// The library's message may quote a password.
		return Connection{}, errors.New("it is not a valid profiles.yml; dbt debug says what is wrong with it")
	}
	chosen, found := profiles[name]
	if !found {
		return Connection{}, fmt.Errorf("it has no profile %q; %s", name,
			problem.Suggest(name, slices.Sorted(maps.Keys(profiles))))
	}
	o := &output{env: env}
	if target == "" {
		target, _ = env("DBT_TARGET")
	}
	if target == "" {
		target = cmp.Or(o.render("target", chosen.Target), "default")
	}
	if o.keys, found = chosen.Outputs[target]; !found {
		targets := slices.Sorted(maps.Keys(chosen.Outputs))
		return Connection{}, cmp.Or(o.err,
			fmt.Errorf("the profile %s has no target %q; %s", name, target, problem.Suggest(target, targets)))
	}
	connection := o.connection()
	return connection, o.err
}

// output is one target of a profile. Only the keys that are asked for need their variables.
type output struct {
	keys map[string]yaml.Node
	env  Env
	err  error // the first
}

func (o *output) fail(format string, args ...any) { o.err = cmp.Or(o.err, fmt.Errorf(format, args...)) }

// get returns the first of some keys that is set.
func (o *output) get(keys ...string) string {
	for _, key := range keys {
		if node, isSet := o.keys[key]; isSet {
			var text string
			if node.Decode(&text) != nil {
				o.fail("%s is not a single value", key)
			}
			return o.render(key, text)
		}
	}
	return ""
}

const quoted = `\s*(?:'([^']*)'|"([^"]*)"|([0-9]+))\s*`

var (
	jinja  = regexp.MustCompile(`\{[{%].*?[}%]\}`)
	envVar = regexp.MustCompile(`^\{\{\s*env_var\(` + quoted + `(,(?:\s*default\s*=)?` + quoted + `)?\)\s*` +
		`(?:\|\s*(?:int|string|trim|as_(?:number|text|bool|native))\s*)*\}\}$`)
)

func (o *output) render(key, text string) string {
	return jinja.ReplaceAllStringFunc(text, func(use string) string {
		parts := envVar.FindStringSubmatch(use)
		if parts == nil {
			o.fail("%s has other Jinja than env_var; give the warehouse a url instead", key)
			return ""
		}
		name := parts[1] + parts[2]
		if value, isSet := o.env(name); isSet {
			return value
		}
		if parts[4] == "" {
			o.fail("%s needs the variable %s, which is not set", key, name)
		}
		return parts[5] + parts[6] + parts[7]
	})
}

func (o *output) connection() Connection {
	switch kind := o.get("type"); kind {
	case "postgres", "redshift":
		o.needMethod("database")
		path := []string{o.get("dbname", "database")}
		return o.server(kind, o.host(), path, "sslmode", "sslrootcert", "sslcert", "sslkey", "search_path")
	case "mysql", "mariadb":
		return o.server("mysql", o.host(), []string{o.get("database", "schema")})
	case "trino":
		o.needMethod("none", "ldap")
		return o.server(kind, o.host(), []string{o.get("database", "catalog"), o.get("schema")})
	case "databricks":
		return o.server(kind, o.host(), []string{strings.Trim(o.get("http_path"), "/")}, "catalog", "schema")
	case "sqlserver", "synapse":
		if method := o.get("authentication"); method != "" && !strings.EqualFold(method, "sql") {
			o.fail("sheetsync cannot sign in by the method %q; give the warehouse a url instead", method)
		}
		return o.server("sqlserver", o.host(), nil, "database")
	case "snowflake":
		return o.snowflake()
	case "bigquery":
		return o.bigQuery()
	default:
		o.fail("the type %q is not one that sheetsync can take from a profile; give the warehouse a url instead", kind)
		return Connection{}
	}
}

func (o *output) needMethod(known ...string) {
	if method := o.get("method", "authenticator"); method != "" && !slices.Contains(known, strings.ToLower(method)) {
		o.fail("sheetsync cannot sign in by the method %q; give the warehouse a url instead", method)
	}
}

func (o *output) host() string {
	if port := o.get("port"); port != "" {
		return net.JoinHostPort(o.get("host", "server"), port)
	}
	return o.get("host", "server")
}

func (o *output) server(scheme, host string, path []string, options ...string) Connection {
	query := url.Values{}
	for _, option := range options {
		if value := o.get(option); value != "" {
			query.Set(option, value)
		}
	}
	address := url.URL{Scheme: scheme, Host: host, Path: "/" + strings.Join(path, "/"), RawQuery: query.Encode()}
	if user := o.get("user", "username"); user != "" {
		address.User = url.User(user)
	}
	return Connection{URL: address.String(), Password: o.get("password", "pass", "token")}
}

func (o *output) snowflake() Connection {
	o.needMethod("snowflake", "snowflake_jwt", "programmatic_access_token")
	c := o.server("snowflake", o.get("account"), []string{o.get("database"), o.get("schema")}, "warehouse", "role")
	c.PrivateKey, c.Passphrase = o.get("private_key_path"), o.get("private_key_passphrase")
	if key := o.get("private_key"); strings.Contains(key, "-----") {
		c.PrivateKey = key
	} else if key != "" {
		kind := "PRIVATE KEY" // dbt also takes a key's bare base64
		if c.Passphrase != "" {
			kind = "ENCRYPTED " + kind
		}
		c.PrivateKey = fmt.Sprintf("-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", kind, strings.TrimSpace(key))
	}
	return c
}

func (o *output) bigQuery() Connection {
	o.needMethod("oauth", "service-account", "service-account-json")
	project := o.get("execution_project", "project", "database")
	c := o.server("bigquery", project, []string{o.get("dataset", "schema")}, "location")
	if limit := o.get("maximum_bytes_billed"); limit != "" {
		address, options, _ := strings.Cut(c.URL, "?")
		c.URL = address + "?" + strings.TrimPrefix(options+"&max_bytes_billed="+url.QueryEscape(limit), "&")
	}
	c.Credentials = cmp.Or(o.get("keyfile"), "default")
	if node, isInline := o.keys["keyfile_json"]; isInline {
		c.Credentials = o.keyJSON(node)
	}
	return c
}

func (o *output) keyJSON(node yaml.Node) string {
	var fields map[string]string
	if node.Decode(&fields) != nil {
		return o.get("keyfile_json")
	}
	for name, text := range fields {
		fields[name] = o.render("keyfile_json", text)
	}
	key, _ := json.Marshal(fields) // it holds only text
	return string(key)
}
