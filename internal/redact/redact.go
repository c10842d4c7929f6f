// Package redact keeps secrets out of messages. Every message that may quote the config file or a driver passes
// through Secrets.Hide.
//
//	there is no time zone "postgres://app:hunter2@db/prod?sslpassword=x"
//
// becomes
//
//	there is no time zone "postgres://app:****@db/prod?sslpassword=****"
package redact

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	mask        = "****"
	secretNames = `password|passwd|passcode|pwd|token|secret|privatekey`
)

var (
	// A password may hold any character, so it reaches to the last @.
	passwordOfValue   = regexp.MustCompile(`(?s)^\s*[\w+.:-]+://[^:/@]*:(.+)@`)
	passwordInMessage = regexp.MustCompile(`(://[^\s:/@]*:)\S+@`)
	optionInMessage   = regexp.MustCompile(`(?i)((?:` + secretNames + `)\w*=)[^\s&;"]+`)
	secretOption      = regexp.MustCompile(`(?i)` + secretNames)
)

// IsSecretOption reports whether the value of one of a URL's options is a secret.
func IsSecretOption(name string) bool { return secretOption.MatchString(name) }

// Secrets are the texts that no message may show. The zero Secrets hides only what looks like one.
type Secrets struct{ spellings []string }

// Add adds a secret, in each spelling that a message may give it.
func (s *Secrets) Add(secret string) {
	// Hiding a shorter secret would garble every message, and show where its letters are.
	if len(secret) < 4 {
		return
	}
	quoted, inURL := strconv.Quote(secret), url.UserPassword("", secret).String()
	s.spellings = append(s.spellings, secret, quoted[1:len(quoted)-1], url.QueryEscape(secret), inURL[len(":"):])
	slices.SortFunc(s.spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.spellings = slices.Compact(s.spellings)
}

// AddFrom adds the password in a value, if that is a URL, wherever in the file it stands.
func (s *Secrets) AddFrom(value string) {
	if parts := passwordOfValue.FindStringSubmatch(value); parts != nil {
		s.Add(parts[1])
	}
}

// Hide returns a message without the secrets, and without any other password of a URL or an option.
func (s Secrets) Hide(message string) string {
	for _, spelling := range s.spellings {
		message = strings.ReplaceAll(message, spelling, mask)
	}
	message = passwordInMessage.ReplaceAllString(message, "${1}"+mask+"@")
	return optionInMessage.ReplaceAllString(message, "${1}"+mask)
}
