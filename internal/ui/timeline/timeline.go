// Package timeline draws a predicted schedule: in the terminal, as a page, and for other tools.
package timeline

import "github.com/cudalint/cudalint/internal/analysis/overlap"

// jsonVersion changes when a field of Timeline is removed or changes its meaning.
const jsonVersion = 1

// Timeline is what every format draws, and is itself the JSON format. Its texts hold no control characters.
type Timeline struct {
	Version     int      `json:"version"`
	Function    string   `json:"function"`
	Device      string   `json:"device"`
	Assumptions []string `json:"assumptions"`
	Schedule
	Findings []Finding `json:"findings"`
	Remedied *Schedule `json:"remedied,omitempty"` // after the remedies of the findings that are Applied, if there are any
}

// Schedule is the lanes of one prediction.
type Schedule struct {
	Total   overlap.Micros `json:"total_us"`
	Engines []string       `json:"engines"` // the host first
	Streams []string       `json:"streams"`
	Steps   []Step         `json:"steps"`
	Idles   []Idle         `json:"idles"`
	Repeats []Repeat       `json:"repeats"`
}

// Kind is what a step does.
type Kind string

// The kinds of step.
const (
	Upload   Kind = "upload"
	Download Kind = "download"
	Kernel   Kind = "kernel"
	OnDevice Kind = "on-device" // a set, or a copy within the device
	Call     Kind = "call"      // the host is busy in a call
	Wait     Kind = "wait"      // the host is held
)

// Interval is a stretch of time, counted from the start of the first copy or kernel.
type Interval struct {
	Start overlap.Micros `json:"start_us"`
	End   overlap.Micros `json:"end_us"`
}

// Length returns how long the interval lasts.
func (i Interval) Length() overlap.Micros { return i.End - i.Start }

// Step is one bar. Other fields name it by its index in Schedule.Steps.
type Step struct {
	Kind  Kind   `json:"kind"`
	Label string `json:"label"`
	Interval
	Engine   string       `json:"engine"`
	Stream   string       `json:"stream,omitempty"`
	Bytes    int64        `json:"bytes,omitempty"`
	Guessed  bool         `json:"guessed,omitempty"`
	Critical bool         `json:"critical,omitempty"`
	After    []Dependency `json:"after,omitempty"`
	Cause    *Dependency  `json:"cause,omitempty"` // what it waited for last
	Findings []int        `json:"findings,omitempty"`
	Place    Place        `json:"place"`
}

// Dependency names a step that ends before another starts, or before a wait ends.
type Dependency struct {
	Step int    `json:"step"`
	Why  string `json:"why"`
}

// Place is a line of source.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source"`
}

// Idle is a gap on an engine.
type Idle struct {
	Interval
	Engine string `json:"engine"`
	Next   int    `json:"next"` // the step that ends the gap
	Cause  string `json:"cause"`
}

// Repeat stands for the turns of a long loop that are not drawn.
type Repeat struct {
	Interval
	Turns int64 `json:"turns"`
	Place Place `json:"place"`
}

// Finding is a finding that points at a step.
type Finding struct {
	Rule    string `json:"rule"`
	Level   string `json:"level"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
	Applied bool   `json:"applied,omitempty"` // its remedy is part of Timeline.Remedied
	Place   Place  `json:"place"`
}
