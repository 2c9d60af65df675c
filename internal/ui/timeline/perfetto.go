package timeline

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// traceEvent is an entry of the Trace Event format, which Perfetto and chrome://tracing read.
type traceEvent struct {
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Phase    string         `json:"ph"`
	Time     overlap.Micros `json:"ts"`
	Duration overlap.Micros `json:"dur,omitempty"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Flow     int            `json:"id,omitempty"`
	Binding  string         `json:"bp,omitempty"`
	Args     traceArgs      `json:"args,omitzero"`
}

type traceArgs struct {
	Name     string   `json:"name,omitempty"`
	Place    string   `json:"place,omitempty"`
	Source   string   `json:"source,omitempty"`
	Bytes    int64    `json:"bytes,omitempty"`
	Critical bool     `json:"critical,omitempty"`
	Guessed  bool     `json:"guessed,omitempty"`
	Findings []string `json:"findings,omitempty"`
}

// The groups of lanes are processes, and the lanes are their threads.
const (
	engineProcess = iota + 1
	streamProcess
	loopProcess
)

// WritePerfetto writes a trace with a track for each engine and each stream, and a flow for each dependency.
func (t *Timeline) WritePerfetto(w io.Writer) error {
	events := slices.Concat(trackNames(engineProcess, "Engines", t.Engines), trackNames(streamProcess, "Streams", t.Streams))
	onEngine := func(s *Step) traceEvent {
		return traceEvent{Time: max(s.Start, 0), Process: engineProcess, Thread: track(engineProcess, slices.Index(t.Engines, s.Engine))}
	}
	flows := 0
	for i := range t.Steps {
		s := &t.Steps[i]
		slice := onEngine(s)
		slice.Name, slice.Category, slice.Phase, slice.Duration = s.Label, string(s.Kind), "X", rounded(s.End-slice.Time)
		slice.Args = traceArgs{Place: s.Place.String(), Source: s.Place.Source, Bytes: s.Bytes, Critical: s.Critical, Guessed: s.Guessed}
		for _, f := range s.Findings {
			slice.Args.Findings = append(slice.Args.Findings, t.Findings[f].Rule+": "+t.Findings[f].Message)
		}
		events = append(events, slice)
		if s.Stream == "" {
			continue
		}
		slice.Process, slice.Thread = streamProcess, track(streamProcess, slices.Index(t.Streams, s.Stream))
		events = append(events, slice)
		for _, d := range s.After {
			flows++
			from, to := onEngine(&t.Steps[d.Step]), onEngine(s)
			from.Name, from.Category, from.Flow, from.Phase = d.Why, "dependency", flows, "s"
			to.Name, to.Category, to.Flow, to.Phase, to.Binding = d.Why, "dependency", flows, "f", "e"
			events = append(events, from, to)
		}
	}
	if len(t.Repeats) > 0 {
		events = append(events, trackNames(loopProcess, "Loops", []string{"not drawn"})...)
	}
	for _, r := range t.Repeats {
		events = append(events, traceEvent{
			Name: fmt.Sprintf("%d more turns", r.Turns), Phase: "X", Time: r.Start, Duration: rounded(r.Length()),
			Process: loopProcess, Thread: track(loopProcess, 0), Args: traceArgs{Place: r.Place.String(), Source: r.Place.Source},
		})
	}
	return json.NewEncoder(w).Encode(struct {
		Events []traceEvent `json:"traceEvents"`
	}{events})
}

// track returns a thread ID that is unique across processes, and unlike any process ID.
func track(process, lane int) int { return process*100_000 + lane }

func trackNames(process int, title string, lanes []string) []traceEvent {
	events := []traceEvent{{Name: "process_name", Phase: "M", Process: process, Args: traceArgs{Name: title}}}
	for i, lane := range lanes {
		events = append(events, traceEvent{Name: "thread_name", Phase: "M", Process: process, Thread: track(process, i), Args: traceArgs{Name: lane}})
	}
	return events
}
