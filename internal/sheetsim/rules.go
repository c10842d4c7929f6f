package sheetsim

import (
	"cmp"
	"slices"
	"strings"
)

// Validation is a cell's rule. Writes through the API ignore it.
type Validation struct {
	Type     string
	Choices  []string
	Coloured bool // people have given the choices colours, which no request can read or set
}

// unticked gives a blank checkbox its value, if checkboxes have one.
func (q Quirks) unticked(cell Cell) Cell {
	if q.FillsCheckboxes && cell.Validation != nil && cell.Validation.Type == "BOOLEAN" && cell.entered() == nil {
		cell.Value = false
	}
	return cell
}

func (data *validationData) parse() (*Validation, error) {
	rule := &Validation{Type: data.Condition.Type}
	values := data.Condition.Values
	if rule.Type == "ONE_OF_RANGE" && len(values) == 1 && strings.HasPrefix(values[0].Text, "=") {
		rule.Choices = []string{values[0].Text}
		return rule, nil
	}
	for _, choice := range values {
		if strings.IndexAny(choice.Text, "=+") == 0 {
			return nil, invalid("Formulas are not supported in a list of values.")
		}
		rule.Choices = append(rule.Choices, strings.TrimPrefix(choice.Text, "'"))
	}
	isKnown := slices.Contains([]string{"ONE_OF_LIST", "BOOLEAN", "DATE_IS_VALID"}, rule.Type)
	if !isKnown || (rule.Type == "ONE_OF_LIST") != (rule.Choices != nil) {
		return nil, invalid("Only lists with values or a range, and checkboxes and dates without, are modelled.")
	}
	return rule, nil
}

func (b *batch) setValidation(t *Tab, r gridRange, data *validationData, withFiltered bool) error {
	a, err := t.clip(r)
	if err = cmp.Or(err, t.checkUnprotected(a)); err != nil {
		return err
	}
	if t.checkUntyped(a) != nil {
		return invalid("This operation is not allowed on cells in typed columns.")
	}
	var rule *Validation
	if data != nil {
		rule, err = data.parse()
	}
	for row := a.top; row < a.bottom && (row == 0 || !t.Filtered || withFiltered); row++ {
		t.edit(row, a.left, a.right-a.left, func(_ int, cell *Cell) {
			cell.Validation = rule
			*cell = b.server.unticked(*cell)
		})
	}
	return err
}

func addProtection(t *Tab, r gridRange, description string, isWarning bool) error {
	if !isWarning {
		return invalid("Only a warning is modelled.")
	}
	t.Protected = append(t.Protected, Protection{
		Top: r.Top, Bottom: r.Bottom, Left: r.Left, Right: r.Right,
		WarningOnly: true, ID: newID(), Description: description,
	})
	_, err := t.clip(r)
	return err
}

func (b *batch) unprotect(id int) error {
	isIt := func(p Protection) bool { return p.ID == id }
	tab := b.find(func(t *Tab) bool { return slices.ContainsFunc(t.Protected, isIt) })
	if tab == nil {
		return invalid("No protected range with id: %d", id)
	}
	return b.with(tab.ID, func(t *Tab) error {
		t.Protected = slices.DeleteFunc(t.Protected, isIt)
		return nil
	})
}

// followProtections moves the ends that the protections have.
func (t *Tab) followProtections(adjust adjustment) {
	const open = 1 << 30
	t.Protected = slices.Clone(t.Protected)
	for i := range t.Protected {
		p := &t.Protected[i]
		a := Area{p.Top, cmp.Or(p.Bottom, open), p.Left, cmp.Or(p.Right, open)}
		a.follow(adjust)
		if p.Top > 0 || p.Bottom > 0 {
			p.Top, p.Bottom = a.Top, min(p.Bottom, 1)*a.Bottom
		}
		if p.Left > 0 || p.Right > 0 {
			p.Left, p.Right = a.Left, min(p.Right, 1)*a.Right
		}
	}
}
