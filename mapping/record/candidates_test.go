package record

import (
	"fmt"
	"strings"
	"testing"

	"sheetsync/model/value"
)

func TestTheIdentifierThatIsProposed(t *testing.T) {
	for table, want := range map[string]string{
		"name id; a 1; b 2":                      "[id]",
		"id order_id; 1 7; 1 8":                  "[order_id]",
		"order_id line sum; 1 1 5; 1 2 6; 2 1 7": "[order_id line]",
		"day sum; mon 5; tue 5":                  "[day]",
		"team plan seats; a x 1; a x 2":          "[]",
		"id v; 1 a; - b":                         "[]",
		"price v; 1.5 a; 2.5 a":                  "[]",
		"v customer_id":                          "[customer_id]",
	} {
		var c Candidates
		lines := strings.Split(table, "; ")
		_ = c.Columns(strings.Fields(lines[0]))
		for _, line := range lines[1:] {
			var row []value.Value
			for text := range strings.FieldsSeq(line) {
				row = append(row, value.OfDecimal(strings.Trim(text, "-")))
			}
			_ = c.Row(row)
		}
		if got := fmt.Sprint(c.Identifier()); got != want {
			t.Errorf("%s: got %s, want %s", table, got, want)
		}
	}
}
