// Package nocache keeps Snowflake's driver from making ~/.cache/snowflake as it loads, on every
// start of the program. It points the driver's token cache, which no job uses, at a folder that exists.
//
// It must run before the driver does, and so imports only os: Go initialises the first ready package
// by path, and the driver waits for net/http, which waits for vendor/…. A test holds this in place.
package nocache

import "os"

func init() {
	const variable = "SF_TEMPORARY_CREDENTIAL_CACHE_DIR"
	if os.Getenv(variable) == "" {
		_ = os.Setenv(variable, "/") // the name is valid
	}
}
