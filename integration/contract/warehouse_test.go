//go:build warehouse

package contract

import (
	"cmp"
	"net/http"
	"os"
	"testing"

	"sheetsync/internal/config"
	"sheetsync/internal/job"
	"sheetsync/model"
	"sheetsync/sink/auth"
)

// TestYourWarehouse is what make test-warehouse runs.
func TestYourWarehouse(t *testing.T) {
	settings := model.Settings{URL: os.Getenv("URL"), Password: os.Getenv("PASSWORD"),
		Passphrase: os.Getenv("PASSPHRASE")}
	if path := os.Getenv("PRIVATE_KEY"); path != "" {
		var err error
		if settings.PrivateKey, err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	settings.Google = func() (*http.Client, error) {
		file, err := config.OnlyGoogle(cmp.Or(os.Getenv("CREDENTIALS"), "set CREDENTIALS to a key.json"))
		if err != nil {
			return nil, err
		}
		credentials, err := file.Credentials(file.Google.Credentials)
		return job.NewClient(file, nil).SignedIn(credentials, auth.BigQuery), err
	}
	runInScratch(t, settings)
}
