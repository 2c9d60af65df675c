package analyzer_test

import (
	"math/rand/v2"
	"slices"
)

// A random program uses these streams, buffers and events, by index.
const (
	legacy = iota
	perThread
	blockingA
	blockingB
	nonBlockingA
	nonBlockingB
	streamCount

	eventCount = 2
)

type memory int

const (
	device memory = iota
	pinned
	managed
	pageable
)

var buffers = []memory{device, device, device, pinned, pinned, managed, pageable}

type action int

const (
	launch action = iota
	copyAsync
	copyBlocking
	setAsync
	setBlocking
	record
	waitEvent
	syncStream
	pollStream
	syncEvent
	pollEvent
	syncDevice
	freeScratch
	hostRead
	hostWrite
	actionCount
)

// A step writes buffer to and reads buffer from. Either may be none.
type step struct {
	action                  action
	stream, event, to, from int
}

const none = -1

// A verdict says which kinds of race a program has, by who comes second.
type verdict struct{ onHost, onDevice bool }

// oracle judges a program by plain reachability. It shares no code with the analysis.
func oracle(program []step) verdict { return judge(program, false) }

// hipOracle differs in that every copy of pageable memory is synchronous.
func hipOracle(program []step) verdict { return judge(program, true) }

func judge(program []step, hip bool) (v verdict) {
	// Each set holds the steps that are complete at some point, a bit for each.
	var (
		host, queued uint64
		streams      [streamCount]uint64
		events       [eventCount]uint64
	)
	drained := func(stream int) uint64 {
		if stream == legacy {
			return streams[legacy] | streams[perThread] | streams[blockingA] | streams[blockingB]
		}
		return streams[stream]
	}
	races := func(s step, complete uint64) bool {
		for i, earlier := range program {
			staged := earlier.from != none && buffers[earlier.from] == pageable
			if (queued&^complete)>>i&1 == 1 && (earlier.to != none && (earlier.to == s.to || earlier.to == s.from) || s.to != none && s.to == earlier.from && !staged) {
				return true
			}
		}
		return false
	}
	for i, s := range program {
		switch s.action {
		case hostRead, hostWrite:
			v.onHost = v.onHost || races(s, host)
		case syncStream, pollStream:
			host |= drained(s.stream)
		case syncEvent, pollEvent:
			host |= events[s.event]
		case syncDevice, freeScratch:
			host |= queued
		default:
			before := host | drained(s.stream)
			if s.stream < nonBlockingA {
				before |= streams[legacy]
			}
			if s.action == waitEvent {
				before |= events[s.event]
			}
			v.onDevice = v.onDevice || races(s, before)
			queued, streams[s.stream] = queued|1<<i, before|1<<i
			switch {
			case s.action == record:
				events[s.event] = streams[s.stream]
			case hip && (s.action == copyBlocking || s.action == copyAsync) && buffers[s.from] == pageable:
				host = streams[s.stream]
			case s.action == copyBlocking && buffers[s.from] == pageable:
				host = before
			case holdsHost(s):
				host = streams[s.stream]
			}
		}
	}
	return v
}

func holdsHost(s step) bool {
	switch s.action {
	case copyBlocking:
		return buffers[s.to] != device || buffers[s.from] != device
	case copyAsync:
		return buffers[s.to] == pageable || buffers[s.to] == pinned && buffers[s.from] == pinned
	case setBlocking:
		return buffers[s.to] != device
	}
	return false
}

// randomProgram drops half of the steps that would race, so that many of its programs are correct, but narrowly.
func randomProgram(r *rand.Rand) (program []step) {
	for length := 4 + r.IntN(14); len(program) < length; {
		longer := append(slices.Clone(program), randomStep(r))
		if oracle(longer) == oracle(program) || r.IntN(2) == 0 {
			program = longer
		}
	}
	return program
}

func randomStep(r *rand.Rand) step {
	for {
		s := step{action(r.IntN(int(actionCount))), r.IntN(streamCount), r.IntN(eventCount), r.IntN(len(buffers)), r.IntN(len(buffers))}
		if r.IntN(2) == 0 {
			s.action = []action{launch, copyAsync, hostRead, hostWrite}[r.IntN(4)]
		}
		if s.action == copyBlocking || s.action == setBlocking {
			s.stream = legacy
		}
		to, from, valid := buffers[s.to], buffers[s.from], true
		switch s.action {
		case launch:
			valid = to != pageable && from != pageable
		case copyAsync, copyBlocking:
			valid = s.to != s.from && (to == device || from == device || to == pinned && from == pinned)
		case setAsync, setBlocking:
			s.from, valid = none, to != pageable
		case hostRead:
			s.to, valid = none, from != device
		case hostWrite:
			s.from, valid = none, to != device
		default:
			s.to, s.from = none, none
		}
		if valid {
			return s
		}
	}
}
