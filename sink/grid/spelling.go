package grid

import (
	"slices"
	"strings"
)

// SameFormula compares formulas without regard to what Sheets respells: letter case, spaces, quotes and the locale.
func SameFormula(a, b string) bool {
	if a == b || a == "" || b == "" {
		return a == b
	}
	return plainSpelling(WithDecimalComma(a)) == plainSpelling(WithDecimalComma(b))
}

func plainSpelling(formula string) string {
	var plain strings.Builder
	for t := range tokens(formula) {
		switch {
		case t.kind == spaceToken:
		case t.kind == textToken:
			plain.WriteString(t.text)
		case t.kind == referenceToken:
			// Sheets stores a range of one cell as that cell.
			ends := []string{strings.ToUpper(t.spelling.from.word), strings.ToUpper(t.spelling.to.word)}
			if !t.ref.IsRange || ends[0] == ends[1] && t.ref.Area() == t.ref.From.Area() {
				ends = ends[:1]
			}
			plain.WriteString(strings.ToUpper(t.ref.Tab) + "!" + strings.Join(ends, ":"))
		case t.text == ";" || t.text == `\`:
			plain.WriteString(",")
		default:
			plain.WriteString(strings.ToUpper(t.text))
		}
	}
	return plain.String()
}

// WithDecimalComma spells a formula for a locale that has ; between arguments. One that is spelt so already stays.
func WithDecimalComma(formula string) string {
	local, _ := localSpelling(formula)
	return local
}

// IsClearWithDecimalComma reports false for the likes of MAX(1,5), which means one thing in each spelling.
func IsClearWithDecimalComma(formula string) bool {
	_, isClear := localSpelling(formula)
	return isClear
}

func localSpelling(formula string) (local string, isClear bool) {
	var respelt strings.Builder
	var open []string // the brackets around a token
	var isLocal, isForeign, isInDoubt bool
	all := slices.Collect(tokens(formula))
	for i, t := range all {
		separator := separatorIn(open)
		switch {
		case t.text == "(" || t.text == "{":
			open = append(open, t.text)
		case t.text == ")" || t.text == "}":
			open = open[:max(0, len(open)-1)]
		case t.text == separator:
			isLocal = true
		case t.text == ",":
			isForeign = isForeign || !mayBeDecimalMark(all, i)
			isInDoubt = isInDoubt || len(open) > 0
			t.text = separator
		case t.kind == numberToken && strings.Contains(t.text, "."):
			isForeign = true
			t.text = strings.Replace(t.text, ".", ",", 1)
		}
		respelt.WriteString(t.text)
	}
	if isLocal || !isForeign {
		return formula, isLocal || !isInDoubt
	}
	return respelt.String(), true
}

// separatorIn returns what stands between values inside some brackets, where the decimal mark is a comma.
func separatorIn(open []string) string {
	if len(open) > 0 && open[len(open)-1] == "{" {
		return `\`
	}
	return ";"
}

// mayBeDecimalMark reports whether a comma stands between two numbers, of which the first is no fraction already.
func mayBeDecimalMark(all []token, comma int) bool {
	isNumber := func(i int) bool { return i >= 0 && i < len(all) && all[i].kind == numberToken }
	followsAnother := isNumber(comma-3) && all[comma-2].text == ","
	return isNumber(comma-1) && isNumber(comma+1) && !followsAnother
}
