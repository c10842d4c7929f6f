package model

import (
	"net"
	"net/url"
	"strings"
)

// Redshift speaks PostgreSQL's protocol, but has no arrays, to_json or COPY FROM STDIN,
// and a backslash escapes in all of its strings.
var redshift = engine{
	syntax: syntax{token: tokens(standardComment, escapedSingle, `"[^"]*"`, dollarQuote), quote: `"`, fold: strings.ToLower, numbered: true},
	open: func(u *url.URL, _ Settings) (source, error) {
		if u.Port() == "" {
			u.Host = net.JoinHostPort(u.Hostname(), "5439")
		}
		options := u.Query()
		setDefault(options, "extra_float_digits", "2") // or it rounds floats; it allows no more
		u.RawQuery = options.Encode()
		return openPostgres(u)
	},
}
