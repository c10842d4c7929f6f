// Package snowflake has the Engine for Snowflake.
package snowflake

import (
	"context"
	"database/sql/driver"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"sheetsync/model"
	"sheetsync/model/decode"
	_ "sheetsync/model/snowflake/internal/nocache" // before the driver loads
	"sheetsync/model/sqldb"
	"sheetsync/model/value"
)

// Engine is Snowflake.
var Engine = model.Engine{
	Class: class,
	Syntax: model.Syntax{
		Tokens: model.Tokens(model.StandardComments+`|//[^\n]*`, model.EscapedSingle, `"[^"]*"`, `\$\$`),
		Quote:  `"`,
		Fold:   strings.ToUpper,
	},
	Open: open,
}

func open(u *url.URL, settings model.Settings) (model.Source, error) {
	// Without these, the driver probes cloud metadata servers, and unpacks and loads a native library.
	for _, variable := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "SF_DISABLE_MINICORE"} {
		if err := os.Setenv(variable, "true"); err != nil {
			return nil, err
		}
	}
	_ = gosnowflake.GetLogger().SetLogLevel("off") // its errors are returned as well; "off" is a level that it has
	config, err := configOf(u, settings)
	if err != nil {
		return nil, err
	}
	connector := signInConnector{gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, *config)}
	return &sqldb.Source{Pool: sqldb.OpenPool(connector), Decoder: decoder, NoTransactions: true}, nil
}

func configOf(u *url.URL, settings model.Settings) (*gosnowflake.Config, error) {
	options := u.Query()
	if model.IsLocal(u.Hostname()) {
		model.SetDefault(options, "protocol", "http")
		model.SetDefault(options, "account", "local")
	}
	if settings.PrivateKey != nil {
		options.Set("authenticator", "SNOWFLAKE_JWT")
	}
	model.SetDefault(options, "application", "sheetsync")
	model.SetDefault(options, "loginTimeout", strconv.Itoa(int(model.ConnectTimeout.Seconds())))
	// The driver reads credentials in its own way, so they go in after parsing.
	config, err := gosnowflake.ParseDSN("user:password@" + u.Host + u.EscapedPath() + "?" + options.Encode())
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	config.User = u.User.Username()
	config.Password, _ = u.User.Password()
	if settings.PrivateKey == nil {
		return config, nil
	}
	block, _ := pem.Decode(settings.PrivateKey)
	if block == nil {
		return nil, errors.New("private_key is not a key in PEM form")
	}
	if config.PrivateKey, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(settings.Passphrase)); err != nil {
		return nil, errors.New("private_key cannot be read; it must be an RSA key in PKCS #8, " +
			"and passphrase must be set if, and only if, it is encrypted")
	}
	return config, nil
}

// signInConnector tells a failed sign-in from a failed query, as beginning a transaction does for the others.
type signInConnector struct{ driver.Connector }

func (c signInConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, model.ConnectError{Cause: err}
	}
	return conn, nil
}

var decoder = decode.ByType(map[string]decode.Func{
	"FIXED":         decode.Decimal,
	"DECFLOAT":      decode.Float,
	"REAL":          decode.Float,
	"BOOLEAN":       decode.Bool,
	"BINARY":        decode.Hex,
	"VARIANT":       decode.JSON,
	"OBJECT":        decode.JSON,
	"ARRAY":         decode.JSON,
	"MAP":           decode.JSON,
	"DATE":          decode.Time(value.Date),
	"TIME":          decode.Time(value.Time),
	"TIMESTAMP_NTZ": decode.Time(value.DateTime),
})

func class(err error) string {
	if e, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		return fmt.Sprintf("error %06d, %s", e.Number, e.SQLState)
	}
	return ""
}
