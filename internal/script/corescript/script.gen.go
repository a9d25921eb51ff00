// Code generated from internal/schema. DO NOT EDIT.

// Package corescript builds the steps of lua/core, and reads their replies.
package corescript

import (
	"github.com/firstcome-go/firstcome/internal/codec"
)

// Recall holds the arguments of lua/core/steps/recall.lua.
type Recall struct {
	Receipt string
}

// Step encodes the call.
func (v Recall) Step() codec.Step {
	return codec.Step{
		Name: "recall",
		Args: []string{
			v.Receipt,
		},
	}
}

// Remember holds the arguments of lua/core/steps/remember.lua.
type Remember struct {
	Receipt string
	Result  string
}

// Step encodes the call.
func (v Remember) Step() codec.Step {
	return codec.Step{
		Name: "remember",
		Args: []string{
			v.Receipt,
			v.Result,
		},
	}
}
