package redact

import "testing"

func TestHide(t *testing.T) {
	var secrets Secrets
	secrets.Add("top secret")
	secrets.Add("ab")
	secrets.AddFrom(`postgres://app:two "words"@db/prod`)
	for message, want := range map[string]string{
		"the password top secret is wrong":             "the password **** is wrong",
		"bad login top+secret, or top%20secret":        "bad login ****, or ****",
		"a table is absent":                            "a table is absent",
		`"postgres://app:two \"words\"@db/prod" is it`: `"postgres://app:****@db/prod" is it`,
		"mysql://root:p@/s:s@db:3306/x":                "mysql://root:****@db:3306/x",
		"trino://db/x?accessToken=abc&user=me":         "trino://db/x?accessToken=****&user=me",
		"host=db password=x1 user=me":                  "host=db password=**** user=me",
		"see https://example.com:8080/a, or a@b.c":     "see https://example.com:8080/a, or a@b.c",
	} {
		if got := secrets.Hide(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
