package record

import (
	"encoding/binary"
	"math"
	"time"

	"sheetsync/model/value"
)

// packed is some of a result's values, held as they came for as long as it is not known which tab they are for.
type packed []byte

func (p packed) add(v value.Value) packed {
	p = append(p, byte(v.Kind))
	switch {
	case v.Kind == value.Null:
		return p
	case v.Kind == value.Bool && v.Bool:
		return append(p, 1)
	case v.Kind == value.Bool:
		return append(p, 0)
	case v.Kind == value.Float:
		return binary.LittleEndian.AppendUint64(p, math.Float64bits(v.Float))
	case v.Kind >= value.Date:
		_, offset := v.Time.Zone()
		p = binary.AppendVarint(binary.AppendVarint(p, v.Time.Unix()), int64(v.Time.Nanosecond()))
		return binary.AppendVarint(p, int64(offset))
	default:
		return append(binary.AppendVarint(p, int64(len(v.Text))), v.Text...)
	}
}

// next takes the first value.
func (p *packed) next() value.Value {
	v := value.Value{Kind: value.Kind(p.take(1)[0])}
	switch {
	case v.Kind == value.Null:
	case v.Kind == value.Bool:
		v.Bool = p.take(1)[0] == 1
	case v.Kind == value.Float:
		v.Float = math.Float64frombits(binary.LittleEndian.Uint64(p.take(8)))
	case v.Kind >= value.Date:
		v.Time = time.Unix(p.number(), p.number()).UTC()
		if offset := p.number(); offset != 0 {
			v.Time = v.Time.In(time.FixedZone("", int(offset)))
		}
	default:
		v.Text = string(p.take(int(p.number())))
	}
	return v
}

func (p *packed) number() int64 {
	n, size := binary.Varint(*p)
	p.take(size)
	return n
}

func (p *packed) take(n int) []byte {
	taken := (*p)[:n]
	*p = (*p)[n:]
	return taken
}

// Consumer takes a result. It must not keep the slice of a row.
type Consumer interface {
	Columns(names []string) error
	Row(values []value.Value) error
}
