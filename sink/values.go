package sink

import (
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sheetsync/sink/grid"
)

// valuesReply is some ranges as plain values, in the order in which they were asked for.
type valuesReply struct {
	Ranges []struct {
		Rows valueRows `json:"values"`
	} `json:"valueRanges"`
}

func (r *valuesReply) decode(body io.Reader) error {
	*r = valuesReply{}
	return unmarshal(body, r)
}

// next takes the first ranges, which are those of some areas.
func (r *valuesReply) next(areas []grid.Area) (view grid.View) {
	for _, area := range areas[:min(len(areas), len(r.Ranges))] {
		view = append(view, grid.Block{Top: area.Top, Left: area.Left, Rows: r.Ranges[0].Rows})
		r.Ranges = r.Ranges[1:]
	}
	return view
}

// valueRows packs each row as it arrives.
type valueRows []grid.Row

func (v *valueRows) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var cells []grid.Cell
	for outside := decoder.StackDepth(); ; {
		token, err := decoder.ReadToken()
		switch {
		case err != nil || decoder.StackDepth() == outside:
			return err
		case token.Kind() == '[':
			cells = cells[:0]
		case token.Kind() == ']':
			*v = append(*v, grid.NewRow(cells...))
		default:
			cells = append(cells, plainCell(token))
		}
	}
}

func plainCell(token jsontext.Token) grid.Cell {
	switch token.Kind() {
	case '0':
		number, _ := token.Float() // no cell holds one that is out of range
		return grid.NumberCell(number)
	case 't', 'f':
		return grid.BoolCell(token.Bool())
	case '"':
		text := token.String()
		if strings.HasPrefix(text, "=") {
			return grid.Cell{Formula: text}
		}
		return grid.TextCell(text)
	default:
		return grid.Cell{}
	}
}
