package auth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Login signs a person in through their browser, by the loopback flow with PKCE, and returns
// the content of an authorized_user file. It calls visit with the address that they must open.
func Login(ctx context.Context, clientFile []byte, scopes []Scope, visit func(address string)) ([]byte, error) {
	config, err := google.ConfigFromJSON(clientFile)
	if err != nil {
		return nil, errors.New("this is not an OAuth client's file; " +
			"in the Cloud console, create a client of type Desktop app and download its JSON")
	}
	for _, scope := range scopes {
		config.Scopes = append(config.Scopes, string(scope))
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	config.RedirectURL = "http://" + listener.Addr().String()

	state := rand.Text()
	verifier := oauth2.GenerateVerifier()
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: redirectHandler(state, answers), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends by Close
	defer server.Close()
	visit(
		config.AuthCodeURL(state, oauth2.AccessTypeOffline, oauth2.ApprovalForce, oauth2.S256ChallengeOption(verifier)))

	var answer url.Values
	select {
	case answer = <-answers:
	case <-ctx.Done():
		return nil, fmt.Errorf("nobody signed in: %w", context.Cause(ctx))
	}
	if refusal := answer.Get("error"); refusal != "" {
		return nil, fmt.Errorf("the sign-in was refused (%q); run login again, and allow the access", refusal)
	}
	token, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return nil, fmt.Errorf("the sign-in could not be completed: %w", err)
	}
	if token.RefreshToken == "" {
		return nil, errors.New("no refresh token came back; " +
			"remove the app's access in your Google account, and run login again")
	}
	return json.MarshalIndent(map[string]string{
		"type":          string(google.AuthorizedUser),
		"client_id":     config.ClientID,
		"client_secret": config.ClientSecret,
		"refresh_token": token.RefreshToken,
		"token_uri":     config.Endpoint.TokenURL,
	}, "", "  ")
}

func redirectHandler(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that sheetsync started.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page and go back to sheetsync.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // before the server closes
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
}
