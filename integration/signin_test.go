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

	"sheetsync/integration/stage"
	"sheetsync/integration/testdb"
	"sheetsync/internal/sheetsim"
)

func signInStage(t *testing.T) *stage.Stage {
	t.Parallel()
	s := stage.New(t, testdb.SQLite(t))
	s.Configure("syncs: {s: {query: select 1 as id}}")
	return s
}

func serve(s *stage.Stage, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	s.T.Cleanup(server.Close)
	return server.URL
}

func giveToken(w http.ResponseWriter, more string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":"granted","token_type":"Bearer","expires_in":3600%s}`, more)
}

func TestServiceAccount(t *testing.T) {
	s := signInStage(t)
	s.Now(0)
	s.Env = append(s.Env, "GOOGLE_CREDENTIALS="+sheetsim.ServiceAccount(s.URL))
	s.Now(0)
	stage.Want(t, "scopes", fmt.Sprint(s.Sheets.Scopes()), "[spreadsheets]")
	s.Configure("syncs: {s: {query: select 1 as id, spreadsheet_name: book}}")
	s.Now(0)
	stage.Want(t, "scopes with a name", fmt.Sprint(s.Sheets.Scopes()), "[drive.metadata.readonly spreadsheets]")

	s.Sheets.Revoke()
	report := s.Now(1)
	stage.WantText(t, report.Error, "invalid_grant", "make a new key for "+sheetsim.Account)
	stage.Want(t, "retries", report.Retries, 0)
	stage.WantText(t, s.Start("check").WantExit(1).Said(), "config.yaml:1: google.credentials: cannot sign in")
}

func TestBigQueryUsesTheSameCredentials(t *testing.T) {
	s := signInStage(t)
	s.Env = append(
		s.Env,
		"WAREHOUSE_URL=bigquery://project?endpoint="+serve(s, func(w http.ResponseWriter, r *http.Request) {
			stage.WantText(t, r.Header.Get("Authorization"), "Bearer sim-")
			fmt.Fprint(w,
				`{"jobComplete":true,"schema":{"fields":[{"name":"id","type":"INTEGER"}]},"rows":[{"f":[{"v":"7"}]}]}`)
		}),
	)
	s.Now(0)
	s.WantTab([]any{"id"}, []any{7})
	stage.Want(t, "scopes", fmt.Sprint(s.Sheets.Scopes()), "[bigquery drive.readonly spreadsheets]")
}

func TestLogin(t *testing.T) {
	s := signInStage(t)
	var challenge atomic.Value
	var revoked atomic.Bool
	google := serve(s, func(w http.ResponseWriter, r *http.Request) {
		verifier := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		switch {
		case r.URL.Path == "/auth" && r.FormValue("code_challenge_method") == "S256" &&
			r.FormValue("access_type") == "offline":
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
	s.Write(
		"client.json",
		fmt.Sprintf(
			`{"installed":{"client_id":"id","client_secret":"shh","auth_uri":"%s/auth","token_uri":"%[1]s/token",`+
				`"redirect_uris":["http://localhost"]}}`,
			google,
		),
	)
	stage.WantText(t, s.Start("login", "--client", "client.json", "--out", "key.json").WantExit(2).Said(),
		"left as it is")

	login := s.Start("login", "--client", "client.json")
	var address string
	stage.Eventually(t, "login prints an address", func() bool {
		address = regexp.MustCompile(`http://\S+\n`).FindString(login.Said())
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
	stage.WantText(t, stage.Get(t, consent.String()), "close this page")
	if said := login.WantExit(0).Said(); strings.Contains(said, "lasting") || strings.Contains(said, "shh") {
		t.Errorf("a secret is in the output: %s", said)
	}
	if info, err := os.Stat(filepath.Join(s.Dir, "google-login.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the saved login: %v, %v", info, err)
	}

	s.Env = append(s.Env, "GOOGLE_CREDENTIALS=google-login.json")
	s.Now(0)
	revoked.Store(true)
	stage.WantText(t, s.Now(1).Error, "revoked or has expired", "sheetsync login")
}

func TestWorkloadIdentityOnlyWhenAskedFor(t *testing.T) {
	s := signInStage(t)
	var asked atomic.Int32
	// With this variable set, the library looks nowhere else for a metadata server.
	s.Env = append(
		s.Env,
		"GCE_METADATA_HOST="+strings.TrimPrefix(serve(s, func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			giveToken(w, "")
		}), "http://"),
	)
	s.Now(0)
	s.Env = append(s.Env, "GOOGLE_CREDENTIALS=")
	stage.WantText(t, s.Now(1).Error, "401")
	stage.Want(t, "requests to the stand-in metadata server", asked.Load(), 0)

	s.Env = append(s.Env, "GOOGLE_CREDENTIALS=default")
	s.Now(0)
	stage.Want(t, "it was asked for a token", asked.Load() > 0, true)

	exchange := serve(s, func(w http.ResponseWriter, r *http.Request) {
		stage.Want(t, "the subject token", r.FormValue("subject_token"), "from-the-platform")
		giveToken(w, "")
	})
	s.Write("subject", "from-the-platform")
	s.Write(
		"federation.json",
		`{"type":"external_account","audience":"pool","subject_token_type":"urn:ietf:params:oauth:token-type:jwt",
		"token_url":"`+exchange+`","credential_source":{"file":"subject"}}`,
	)
	s.Env = append(s.Env, "GOOGLE_APPLICATION_CREDENTIALS=federation.json")
	asked.Store(0)
	s.Now(0)
	stage.Want(t, "requests to it when a federation file is named", asked.Load(), 0)
}
