package grid

import (
	"regexp"
	"strings"
)

var (
	// What a formula's spelling may differ in, and the texts in which it may not.
	spelling = regexp.MustCompile(`"[^"]*"|[^"]+`)
	// A formula's texts, names and references, numbers with either decimal mark, and single signs.
	formulaPart = regexp.MustCompile(`(?s)"[^"]*"|'[^']*'|[\pL$_:][\pL\w$.]*|[0-9]*\.[0-9]+|[0-9]+(?:,[0-9]+\b)?|.`)
	// A range of one cell, which Sheets stores as that cell.
	cellRange = regexp.MustCompile(`([$A-Z]+[$0-9]+):([$A-Z]+[$0-9]+)`)
)

// Code returns a formula without its quoted texts.
func Code(formula string) string {
	return spelling.ReplaceAllStringFunc(formula, func(part string) string {
		if part[0] == '"' {
			return `""`
		}
		return part
	})
}

// SameFormula compares formulas without regard to what Sheets respells: letter case, spaces, quotes and the locale.
func SameFormula(a, b string) bool {
	if a == b || a == "" || b == "" {
		return a == b
	}
	return plainSpelling(WithDecimalComma(a)) == plainSpelling(WithDecimalComma(b))
}

var respelt = strings.NewReplacer(" ", "", "\n", "", "'", "", ";", ",", `\`, ",")

func plainSpelling(formula string) string {
	return spelling.ReplaceAllStringFunc(formula, func(part string) string {
		if part[0] == '"' {
			return part
		}
		return cellRange.ReplaceAllStringFunc(respelt.Replace(strings.ToUpper(part)), func(text string) string {
			if from, to, _ := strings.Cut(text, ":"); from == to {
				return from
			}
			return text
		})
	})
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
	parts := formulaPart.FindAllString(formula, -1)
	var open []string // the brackets around a part
	var isLocal, isForeign, isInDoubt bool
	for i, part := range parts {
		isInArray := len(open) > 0 && open[len(open)-1] == "{"
		separator := ";"
		if isInArray {
			separator = `\`
		}
		switch isNumber := strings.Trim(part, "0123456789.,") == ""; {
		case part == "(" || part == "{":
			open = append(open, part)
		case part == ")" || part == "}":
			open = open[:max(0, len(open)-1)]
		case part == separator:
			isLocal = true
		case isNumber && strings.ContainsAny(part, ".,"):
			isForeign = isForeign || part == "," || strings.Contains(part, ".")
			isInDoubt = isInDoubt || len(open) > 0
			parts[i] = strings.NewReplacer(",", separator, ".", ",").Replace(part)
		}
	}
	if isLocal || !isForeign {
		return formula, isLocal || !isInDoubt
	}
	return strings.Join(parts, ""), true
}
