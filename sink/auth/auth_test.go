package auth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sheetsync/internal/sheetsim"
	"sheetsync/sink/auth"
)

func TestATokenIsKeptForItsScopeUntilItIsForgotten(t *testing.T) {
	signIns := 0
	server := httptest.NewServer(sheetsim.New().Faulty(func(sheetsim.Call) sheetsim.Fault {
		signIns++
		return sheetsim.Fault{}
	}))
	defer server.Close()
	credentials, err := auth.Parse([]byte(sheetsim.ServiceAccount(server.URL)))
	if err != nil {
		t.Fatal(err)
	}
	sign := func(scope auth.Scope) int {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		err := credentials.Sign(request, scope, server.Client())
		if err != nil || request.Header["Authorization"] == nil {
			t.Fatalf("the request has the headers %v, %v", request.Header, err)
		}
		return signIns
	}
	counts := []int{sign(auth.ReadSheets), sign(auth.ReadSheets), sign(auth.WriteSheets)}
	credentials.Forget(t.Context(), auth.ReadSheets)
	if got := fmt.Sprint(append(counts, sign(auth.ReadSheets))); got != "[1 1 2 3]" {
		t.Errorf("the sign-ins so far are %s", got)
	}
}

func TestAFileThatCannotSignInIsRefusedWithTheReason(t *testing.T) {
	for file, says := range map[string]string{
		"key":              "not valid JSON",
		`{"installed":{}}`: "sheetsync login",
		`{"type":"service_account","private_key":"-----BEGIN"}`: "damaged",
	} {
		if _, err := auth.Parse([]byte(file)); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s gives %v", file, err)
		}
	}
}
