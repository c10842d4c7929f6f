package sheetsim

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// Account is the address of the service account whose key ServiceAccount returns.
const Account = "sync@example.iam.gserviceaccount.com"

const (
	tokenPrefix  = "sim-"
	refreshToken = "sim-refresh-token"
	scopePrefix  = "https://www.googleapis.com/auth/"
	anyScope     = scopePrefix + "spreadsheets " + scopePrefix + "drive"
)

type grants struct {
	revoked bool
	scopes  []string // asked for so far
}

var accountKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// ServiceAccount returns a key file that signs in to the server at base.
func ServiceAccount(base string) string {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(accountKey())})
	return fmt.Sprintf(`{"type":"service_account","client_email":%q,"private_key":%q,"token_uri":"%s/token"}`, Account,
		key, base)
}

// Login returns a person's saved login for the server at base.
func Login(base string) string {
	return fmt.Sprintf(
		`{"type":"authorized_user","client_id":"sim","client_secret":"sim","refresh_token":%q,"token_uri":"%s/token"}`,
		refreshToken, base)
}

// ExpireTokens ends the access tokens issued so far.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

// Revoke ends the key and the login as well.
func (s *Server) Revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
	s.grants.revoked = true
}

// Scopes returns the short names of the scopes that the service account has asked for.
func (s *Server) Scopes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(s.grants.scopes)))
}

func (s *Server) issueToken(c call) (object, error) {
	form, err := url.ParseQuery(string(c.body))
	scopes := anyScope
	switch {
	case err != nil || s.grants.revoked:
		return nil, grantError("Token has been expired or revoked.")
	case form.Has("assertion"):
		if scopes, err = verify(form.Get("assertion")); err != nil {
			return nil, grantError("Invalid JWT Signature.")
		}
		s.grants.scopes = append(s.grants.scopes, strings.ReplaceAll(scopes, scopePrefix, ""))
	case form.Get("refresh_token") != refreshToken:
		return nil, grantError("Bad Request")
	}
	token := tokenPrefix + rand.Text()
	s.tokens[token] = scopes
	return object{"access_token": token, "token_type": "Bearer", "expires_in": 3599}, nil
}

// verify checks a service account's signed assertion, and returns the scopes that it asks for.
func verify(assertion string) (string, error) {
	parts := pad(strings.Split(assertion, "."), 3)
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2]) // what does not decode does not verify
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	if err := rsa.VerifyPKCS1v15(&accountKey().PublicKey, crypto.SHA256, digest[:], signature); err != nil {
		return "", err
	}
	var claims struct {
		Scope string `json:"scope"`
	}
	err := json.UnmarshalRead(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(parts[1])), &claims)
	return claims.Scope, err
}

// authorize returns a token's scopes. One from some other issuer is taken on trust.
func (s *Server) authorize(authorization string) (string, error) {
	token, ok := strings.CutPrefix(authorization, "Bearer ")
	if ok && !strings.HasPrefix(token, tokenPrefix) {
		return anyScope, nil
	}
	if scopes, good := s.tokens[token]; good {
		return scopes, nil
	}
	return "", &apiError{
		http.StatusUnauthorized,
		"UNAUTHENTICATED",
		"Request had invalid authentication credentials.",
		"",
	}
}

func (c call) hasScope(names ...string) bool {
	return slices.ContainsFunc(names,
		func(name string) bool { return slices.Contains(strings.Fields(c.scopes), scopePrefix+name) })
}
