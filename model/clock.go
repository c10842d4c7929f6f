package model

import "slices"

// How the engines ask for the time: with a word, with a function, or with one that is given nothing.
var (
	clockWords = []string{
		"current_date", "current_time", "current_timestamp", "current_datetime", "localtime", "localtimestamp",
		"sysdate", "systimestamp", "utc_date", "utc_time", "utc_timestamp",
		"'now'", "'today'", "'yesterday'", "'tomorrow'", `"now"`,
	}
	clockFunctions = []string{
		"now", "today", "curdate", "curtime", "getdate", "getutcdate", "sysdatetime", "sysutcdatetime",
		"sysdatetimeoffset", "clock_timestamp", "statement_timestamp", "transaction_timestamp", "timeofday",
	}
	bareClockFunctions = []string{"date", "time", "datetime", "julianday", "unixepoch", "unix_timestamp"}
)

// readsClock reports whether a token asks for the time.
func readsClock(tokens []token, i int) bool {
	word, isCalled := keyword(tokens, i), keyword(tokens, i+1) == "("
	return slices.Contains(clockWords, word) ||
		isCalled && slices.Contains(clockFunctions, word) ||
		isCalled && keyword(tokens, i+2) == ")" && slices.Contains(bareClockFunctions, word)
}
