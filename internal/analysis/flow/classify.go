package flow

import "github.com/cudalint/cudalint/internal/analysis/interp"

// CallClass is the kind of call by which coverage is counted.
type CallClass = interp.CallClass

// The classes.
const (
	Other      = interp.Other
	CopyCall   = interp.CopyCall
	LaunchCall = interp.LaunchCall
	WaitCall   = interp.WaitCall
)

// The ways to tell a call's class.
var (
	Classify     = interp.Classify
	ClassifyName = interp.ClassifyName
)
