package postgres

import (
	"net"
	"net/url"
	"strings"

	"sheetsync/model"
)

// Redshift has no arrays, to_json or COPY FROM STDIN, and a backslash escapes in all of its strings.
var Redshift = model.Engine{
	Syntax: model.Syntax{
		Tokens:   model.Tokens(model.StandardComments, model.EscapedSingle, `"[^"]*"`, model.DollarQuote),
		Quote:    `"`,
		Fold:     strings.ToLower,
		Numbered: true,
	},
	Open:  openRedshift,
	Class: class,
}

func openRedshift(u *url.URL, _ model.Settings) (model.Source, error) {
	if u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), "5439")
	}
	options := u.Query()
	model.SetDefault(options, "extra_float_digits", "2") // or it rounds floats; it allows no more
	u.RawQuery = options.Encode()
	return connect(u)
}
