package load

import (
	"fmt"
	"reflect"
	"testing"

	"sheetsync/model/value"
)

// The mark is stored in users' tables, so this text must always be understood.
func TestMarkOfVersion2(t *testing.T) {
	const mark = "Imported by sheetsync, columns:[pWFF] v2:[TJRI 47DE pWFF abcd 1 2 blank,pWFF pWFF 47DE seconds]"
	second := value.Origin{Header: "47DE", Neighbour: "pWFF", Values: "abcd", Rank: 1, Of: 2}
	columns := []value.Column{
		{Name: "id", Kind: value.Duration, Imported: true, Origin: value.Origin{Header: "pWFF", Neighbour: "47DE"}},
		{Name: "v", IsUntyped: true, Origin: second},
	}
	if got := withMark("", columns); got != mark {
		t.Errorf("the mark is %q", got)
	}
	table := value.Table{Columns: []value.Column{{Name: "id", Kind: value.Decimal}, {Name: "v"}}}
	if readMark("Kept by finance.\n"+mark, &table); !table.HasOrigins || !reflect.DeepEqual(table.Columns, columns) {
		t.Errorf("the table is %+v", table)
	}
}

func TestTheMarkOfAWideTableFitsMySQL(t *testing.T) {
	var columns []value.Column
	for i := range 400 {
		origin := value.Origin{Header: "pWFF", Neighbour: "47DE"}
		columns = append(columns, value.Column{Name: fmt.Sprint("c", i), Imported: true, Origin: origin})
	}
	if length := len(withMark("", columns)); length > 2048 {
		t.Errorf("the mark has %d characters", length)
	}
}
