package grid

import "strings"

// Parsed is what a formula is made of, apart from its operators and constants.
type Parsed struct {
	Functions  []string // in upper case
	References []Reference

	HasName          bool // of a named range or a native Table
	HasTableColumn   bool // such as Sales[Q1]
	HasLostReference bool // #REF!
}

// Parse reads a formula.
func Parse(formula string) (parsed Parsed) {
	for t := range tokens(formula) {
		switch t.kind {
		case functionToken:
			parsed.Functions = append(parsed.Functions, strings.ToUpper(t.text))
		case referenceToken:
			parsed.References = append(parsed.References, t.ref)
		case nameToken:
			isConstant := strings.EqualFold(t.text, "TRUE") || strings.EqualFold(t.text, "FALSE")
			parsed.HasName = parsed.HasName || !isConstant
		case tableColumnToken:
			parsed.HasTableColumn = true
		case errorToken:
			parsed.HasLostReference = parsed.HasLostReference || t.text == "#REF!"
		default:
		}
	}
	return parsed
}

// References returns the cells and ranges that a formula names.
func References(formula string) []Reference { return Parse(formula).References }

// Rewrite returns a formula with its references changed. The rest of its text stays as it is.
func Rewrite(formula string, change func(Reference) Reference) string {
	var rewritten strings.Builder
	for t := range tokens(formula) {
		if t.kind == referenceToken {
			t.text = t.spelling.of(change(t.ref))
		}
		rewritten.WriteString(t.text)
	}
	return rewritten.String()
}

// Drag returns formula as it reads after being dragged down by some rows.
func Drag(formula string, rows int) string {
	return Rewrite(formula, func(ref Reference) Reference {
		return ref.WithRows(func(corner Corner) int {
			if corner.FixedRow {
				return corner.Row
			}
			return corner.Row + rows
		})
	})
}

// Shape returns a formula as it reads wherever its cells stand.
func Shape(formula string) string {
	return Rewrite(formula, func(ref Reference) Reference {
		ref.From.Column, ref.To.Column = min(ref.From.Column, 0), min(ref.To.Column, 0)
		return ref.WithRows(func(Corner) int { return 0 })
	})
}

// Skeleton returns a formula without its references, also those that it has lost.
func Skeleton(formula string) string {
	var skeleton strings.Builder
	for t := range tokens(formula) {
		if t.kind != referenceToken && t.kind != errorToken && t.kind != spaceToken {
			skeleton.WriteString(strings.ToUpper(t.text))
		}
	}
	return skeleton.String()
}
