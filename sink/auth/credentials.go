// Package auth signs in to Google.
//
// Credentials are one way of doing so, and give a token for each Scope. Login makes a person's credentials.
//
//	credentials, err := auth.Parse(keyFile)
//	err = credentials.Sign(request, auth.ReadSheets, client) // signs in the first time, and when the token expires
package auth

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"errors"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Scope is what a token may be used for. Each run asks for the least that it needs.
type Scope string

// The scopes.
const (
	WriteSheets Scope = "https://www.googleapis.com/auth/spreadsheets"
	ReadSheets  Scope = "https://www.googleapis.com/auth/spreadsheets.readonly"
	FindFiles   Scope = "https://www.googleapis.com/auth/drive.metadata.readonly"
	CreateFiles Scope = "https://www.googleapis.com/auth/drive"
	// BigQuery reads Drive as the caller, for a table that a spreadsheet backs.
	BigQuery Scope = "https://www.googleapis.com/auth/bigquery https://www.googleapis.com/auth/drive.readonly"
)

// Credentials are one way of signing in. They are safe for concurrent use.
type Credentials struct {
	file  []byte // nil for the machine's own identity
	kind  google.CredentialsType
	email string

	// sources holds the one map, so that taking it out is the turn to use it.
	sources chan map[Scope]oauth2.TokenSource
}

// Default returns the credentials of workload identity. Only they ever look for a metadata server.
func Default() *Credentials {
	c := &Credentials{sources: make(chan map[Scope]oauth2.TokenSource, 1)}
	c.sources <- map[Scope]oauth2.TokenSource{}
	return c
}

// Parse reads a service account's key, or the file that Login makes.
func Parse(file []byte) (*Credentials, error) {
	var head struct {
		Type  google.CredentialsType `json:"type"`
		Email string                 `json:"client_email"`
		Key   string                 `json:"private_key"`
	}
	if json.Unmarshal(file, &head) != nil {
		return nil, errors.New("this is not valid JSON; use the key file just as Google gave it")
	}
	if head.Type != google.ServiceAccount && head.Type != google.AuthorizedUser {
		return nil, errors.New("this is neither a service account's key nor a saved login; " +
			"for an OAuth client, run sheetsync login --client FILE, " +
			"and for workload identity, set credentials: default")
	}
	if key, _ := pem.Decode([]byte(head.Key)); head.Type == google.ServiceAccount && key == nil {
		return nil, errors.New("the private_key in it is damaged; use the key file just as Google gave it")
	}
	c := Default()
	c.file = file
	c.kind = head.Type
	c.email = head.Email
	return c, nil
}

// Account names whom to share a spreadsheet with. It may be called on nil.
func (c *Credentials) Account() string {
	const someone = "the account that sheetsync signs in as"
	if c == nil {
		return someone
	}
	return cmp.Or(c.email, someone)
}

// IsLogin reports whether c came from Login.
func (c *Credentials) IsLogin() bool { return c.kind == google.AuthorizedUser }
