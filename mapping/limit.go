package mapping

import (
	"fmt"
	"strconv"
	"strings"

	"sheetsync/mapping/problem"
)

// Limit is a count of rows, or a share of them.
type Limit struct {
	Amount  float64
	Percent bool
}

// DefaultLimit keeps an empty or broken source from wiping its target.
var DefaultLimit = Limit{Amount: 50, Percent: true}

// UnmarshalText reads 100 or 25%.
func (l *Limit) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(string(text), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	isShare := percent && amount <= 100
	isCount := !percent && amount == float64(int64(amount))
	if err != nil || amount < 0 || !isShare && !isCount {
		return fmt.Errorf("%q is neither a count of rows, such as 100, nor a share, such as 25%%", text)
	}
	*l = Limit{amount, percent}
	return nil
}

func (l Limit) String() string {
	amount := strconv.FormatFloat(l.Amount, 'f', -1, 64)
	if l.Percent {
		return amount + "%"
	}
	return amount
}

// Check fails if removing that many of a total of rows is more than l allows.
func (l Limit) Check(removed, total int) error {
	allowed := l.Amount
	if l.Percent {
		allowed *= float64(total) / 100
	}
	if float64(removed) > allowed {
		return problem.MaxDelete(removed, total, l)
	}
	return nil
}
