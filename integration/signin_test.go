package integration

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

func signInStage(t *testing.T) *stage {
	t.Parallel()
	s := newStage(t, testdb.SQLite(t))
	s.configure("syncs: {s: {query: select 1 as id}}")
	return s
}

func (s *stage) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

func giveToken(w http.ResponseWriter, more string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":"granted","token_type":"Bearer","expires_in":3600%s}`, more)
}

func TestServiceAccount(t *testing.T) {
	s := signInStage(t)
	s.now(0)
	s.env = append(s.env, "GOOGLE_CREDENTIALS="+sheetsim.ServiceAccount(s.url))
	s.now(0)
	want(t, "scopes", fmt.Sprint(s.sheets.Scopes()), "[spreadsheets]")
	s.configure("syncs: {s: {query: select 1 as id, spreadsheet_name: book}}")
	s.now(0)
	want(t, "scopes with a name", fmt.Sprint(s.sheets.Scopes()), "[drive.metadata.readonly spreadsheets]")

	s.sheets.Revoke()
	report := s.now(1)
	wantText(t, report.Error, "invalid_grant", "make a new key for "+sheetsim.Account)
	want(t, "retries", report.Retries, 0)
	wantText(t, s.start("check").wantExit(1).said(), "config.yaml:1: google.credentials: cannot sign in")
}

func TestBigQueryUsesTheSameCredentials(t *testing.T) {
	s := signInStage(t)
	s.env = append(s.env, "WAREHOUSE_URL=bigquery://project?endpoint="+s.serve(func(w http.ResponseWriter, r *http.Request) {
		wantText(t, r.Header.Get("Authorization"), "Bearer sim-")
		fmt.Fprint(w, `{"jobComplete":true,"schema":{"fields":[{"name":"id","type":"INTEGER"}]},"rows":[{"f":[{"v":"7"}]}]}`)
	}))
	s.now(0)
	s.wantTab([]any{"id"}, []any{7})
	want(t, "scopes", fmt.Sprint(s.sheets.Scopes()), "[bigquery spreadsheets]")
}

func TestLogin(t *testing.T) {
	s := signInStage(t)
	var challenge atomic.Value
	var revoked atomic.Bool
	google := s.serve(func(w http.ResponseWriter, r *http.Request) {
		verifier := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		switch {
		case r.URL.Path == "/auth" && r.FormValue("code_challenge_method") == "S256" && r.FormValue("access_type") == "offline":
			challenge.Store(r.FormValue("code_challenge"))
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+r.FormValue("state"), http.StatusFound)
		case r.FormValue("code") == "c" && challenge.Load() == base64.RawURLEncoding.EncodeToString(verifier[:]):
			giveToken(w, `,"refresh_token":"lasting"`)
		case r.FormValue("refresh_token") == "lasting" && !revoked.Load():
			giveToken(w, "")
		default:
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		}
	})
	s.write("client.json", fmt.Sprintf(`{"installed":{"client_id":"id","client_secret":"shh","auth_uri":"%s/auth","token_uri":"%[1]s/token","redirect_uris":["http://localhost"]}}`, google))
	wantText(t, s.start("login", "--client", "client.json", "--out", "key.json").wantExit(2).said(), "left as it is")

	login := s.start("login", "--client", "client.json")
	var address string
	eventually(t, "login prints an address", func() bool {
		address = regexp.MustCompile(`http://\S+\n`).FindString(login.said())
		return address != ""
	})
	consent, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		t.Fatal(err)
	}
	forged, err := http.Get(consent.Query().Get("redirect_uri") + "?code=other&state=other")
	if err != nil || forged.Body.Close() != nil || forged.StatusCode != http.StatusBadRequest {
		t.Errorf("a redirect with another state was not refused: %v", err)
	}
	wantText(t, get(t, consent.String()), "close this page")
	if said := login.wantExit(0).said(); strings.Contains(said, "lasting") || strings.Contains(said, "shh") {
		t.Errorf("a secret is in the output: %s", said)
	}
	if info, err := os.Stat(filepath.Join(s.dir, "google-login.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the saved login: %v, %v", info, err)
	}

	s.env = append(s.env, "GOOGLE_CREDENTIALS=google-login.json")
	s.now(0)
	revoked.Store(true)
	wantText(t, s.now(1).Error, "revoked or has expired", "sheetsync login")
}

func TestWorkloadIdentityOnlyWhenAskedFor(t *testing.T) {
	s := signInStage(t)
	var asked atomic.Int32
	// With this variable set, the library looks nowhere else for a metadata server.
	s.env = append(s.env, "GCE_METADATA_HOST="+strings.TrimPrefix(s.serve(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		giveToken(w, "")
	}), "http://"))
	s.now(0)
	s.env = append(s.env, "GOOGLE_CREDENTIALS=")
	wantText(t, s.now(1).Error, "401")
	want(t, "requests to the stand-in metadata server", asked.Load(), 0)

	s.env = append(s.env, "GOOGLE_CREDENTIALS=default")
	s.now(0)
	want(t, "it was asked for a token", asked.Load() > 0, true)

	exchange := s.serve(func(w http.ResponseWriter, r *http.Request) {
		want(t, "the subject token", r.FormValue("subject_token"), "from-the-platform")
		giveToken(w, "")
	})
	s.write("subject", "from-the-platform")
	s.write("federation.json", `{"type":"external_account","audience":"pool","subject_token_type":"urn:ietf:params:oauth:token-type:jwt",
		"token_url":"`+exchange+`","credential_source":{"file":"subject"}}`)
	s.env = append(s.env, "GOOGLE_APPLICATION_CREDENTIALS=federation.json")
	asked.Store(0)
	s.now(0)
	want(t, "requests to it when a federation file is named", asked.Load(), 0)
}
