package model

import (
	"context"
	"database/sql/driver"
	"encoding/pem"
	"errors"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	_ "sheetsync/model/internal/nocache" // before the driver loads
	"sheetsync/model/value"
)

var snowflake = engine{
	syntax: syntax{token: tokens(standardComment+`|//[^\n]*`, escapedSingle, `"[^"]*"`, `\$\$`), quote: `"`, fold: strings.ToUpper},
	open:   openSnowflake,
}

func openSnowflake(u *url.URL, settings Settings) (source, error) {
	// Without these, the driver probes cloud metadata servers, and unpacks and loads a native library.
	if err := errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true")); err != nil {
		return nil, err
	}
	_ = gosnowflake.GetLogger().SetLogLevel("off") // its errors are returned as well; "off" is a level that it has
	config, err := snowflakeConfig(u, settings)
	if err != nil {
		return nil, err
	}
	connector := snowflakeConnector{gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, *config)}
	return &sqlSource{db: openPool(connector), decoder: snowflakeDecoder, noTransactions: true}, nil
}

func snowflakeConfig(u *url.URL, settings Settings) (*gosnowflake.Config, error) {
	options := u.Query()
	if isLocal(u.Hostname()) {
		setDefault(options, "protocol", "http")
		setDefault(options, "account", "local")
	}
	if settings.PrivateKey != nil {
		options.Set("authenticator", "SNOWFLAKE_JWT")
	}
	setDefault(options, "application", "sheetsync")
	setDefault(options, "loginTimeout", strconv.Itoa(int(connectTimeout.Seconds())))
	// The driver reads credentials in its own way, so they go in after parsing.
	config, err := gosnowflake.ParseDSN("user:password@" + u.Host + u.EscapedPath() + "?" + options.Encode())
	if err != nil {
		return nil, ConnectError{err}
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
		return nil, errors.New("private_key cannot be read; it must be an RSA key in PKCS #8, and passphrase must be set if, and only if, it is encrypted")
	}
	return config, nil
}

// snowflakeConnector tells a failed sign-in from a failed query, as beginning a transaction does for the others.
type snowflakeConnector struct{ driver.Connector }

func (c snowflakeConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, ConnectError{err}
	}
	return conn, nil
}

var snowflakeDecoder = byType(map[string]decoder{
	"FIXED": asDecimal, "DECFLOAT": asFloat, "REAL": asFloat, "BOOLEAN": asBool, "BINARY": asHex,
	"VARIANT": asJSON, "OBJECT": asJSON, "ARRAY": asJSON, "MAP": asJSON,
	"DATE": asTime(value.Date), "TIME": asTime(value.Time), "TIMESTAMP_NTZ": asTime(value.DateTime),
})
