package claim

import (
	"fmt"
	"slices"

	"sheetsync/mapping"
	"sheetsync/mapping/fold"
	"sheetsync/sink/grid"
)

// ValidationDigest stands for an input's validation. It is empty for none.
func ValidationDigest(validation grid.Validation) string {
	if validation.Kind == "" {
		return ""
	}
	return Digest(fmt.Sprintf("%s%q", validation.Kind, validation.Choices))
}

// FilledMark stands for an input whose cells have been given their values from one table of a warehouse.
func FilledMark(store string, input mapping.Input) string {
	return Digest(store + "\x1f" + fold.Header(input.Header))
}

// HasInput reports whether the tab has had the input with this digest.
func (c *Claim) HasInput(header string) (isClaimed bool) {
	if c != nil {
		_, isClaimed = c.Inputs[header]
	}
	return isClaimed
}

// IsFilled reports whether a blank cell of an input is one that somebody has emptied.
// In a column that is new to the sync or to the store, a blank cell has yet to get its stored value.
func (c *Claim) IsFilled(store string, input mapping.Input) bool {
	return c != nil && slices.Contains(c.Filled, FilledMark(store, input))
}

// HasInputsReady reports whether no old row needs anything done for the inputs. The store is "" without a writeback.
func (c *Claim) HasInputsReady(store string, inputs []mapping.Input) bool {
	return !slices.ContainsFunc(inputs, func(input mapping.Input) bool {
		header := HeaderDigest(input.Header)
		hasValidation := c.HasInput(header) && c.Inputs[header] == ValidationDigest(input.Validation)
		return !hasValidation || store != "" && !c.IsFilled(store, input)
	})
}
