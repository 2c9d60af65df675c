package cudaapi

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
)

// effectRoles lists the roles that each effect must have, and the others that it reads.
var effectRoles = map[Effect]struct{ needs, reads string }{
	None:           {"", "out"},
	HostCall:       {"", "r w rw back end bytes count items root out"},
	Complete:       {"", "handle out"},
	CaptureStatus:  {"out", ""},
	Copy:           {"", "dst src bytes count rows dpitch spitch offset at kind params order stream"},
	Set:            {"", "dst params bytes rows dpitch stream"},
	Prefetch:       {"dst stream", "bytes"},
	Work:           {"", "r w rw atomic use end count scalar result scratch fn out stream handle policy config n segments buffers root"},
	Launch:         {"", "fn params grid block config args stream"},
	Callback:       {"", "stream fn data params"},
	Alloc:          {"", "out bytes count rows stream"},
	Free:           {"ptr", "stream"},
	Register:       {"ptr bytes", ""},
	Unregister:     {"ptr", ""},
	Alias:          {"", "ptr params out"},
	CreateStream:   {"", "out flags"},
	DestroyStream:  {"stream", ""},
	CurrentStream:  {"", "handle"},
	SyncStream:     {"stream", ""},
	WaitEvent:      {"stream event", "flags"},
	CreateEvent:    {"out", "flags"},
	DestroyEvent:   {"event", ""},
	Record:         {"event stream", "flags"},
	SyncEvent:      {"event", ""},
	Elapsed:        {"out since event", ""},
	SyncDevice:     {"", "out"},
	SetDevice:      {"", "device out"},
	GetDevice:      {"out", ""},
	BeginCapture:   {"stream flags", ""},
	EndCapture:     {"stream out", ""},
	Instantiate:    {"out graph", ""},
	UpdateGraph:    {"graph", "out"},
	LaunchGraph:    {"graph", "stream"},
	CreateHandle:   {"out", ""},
	SetStream:      {"handle stream", ""},
	GetStream:      {"handle out", ""},
	SetPointerMode: {"handle flags", ""},
	Clock:          {"", "out handle"},
	Batch:          {"dst src bytes count order stream", "n out"},
	CreateGraph:    {"out", ""},
	EmptyNode:      {"parent", ""},
	AddEdges:       {"graph after before nodes", ""},
	RelaxCapture:   {"", "out"},
	BeginGroup:     {"", ""},
	EndGroup:       {"", ""},
	Trigger:        {"", ""},
	AwaitGrid:      {"", ""},
	Exit:           {"", ""},
}

var knownTraits = []Trait{
	Blocks, Query, Library, Returns, OnDevice, Pinned, Managed, Pageable, ToHost, ToDevice, DeviceToSame,
	DstSymbol, SrcSymbol, Symbol, Peer, NonBlocking, OnHost, AnyMemory, Starts, Stops, FromRoot, Rank, Method,
	Cooperative, Outranks, HIP, Valued, True, Sorted, Scans, Visits, FreesScratch, Uncapturable, Resets, WithStatus, PerThread,
}

func TestRowsAreWellFormed(t *testing.T) {
	for l := range tableLines(callTables) {
		for _, row := range parseRows(l) {
			for _, fault := range slices.Concat(nameFaults(&row), traitFaults(&row, l.file), roleFaults(&row)) {
				t.Errorf("%s:%d: %s: %s", l.file, l.number, row.Name, fault)
			}
		}
	}
}

func nameFaults(row *Call) (faults []string) {
	if strings.ContainsAny(row.Name, "{},") {
		faults = append(faults, "nested or unbalanced braces")
	}
	if star := strings.Index(row.Name, "*"); star >= 0 && (star < headLength || row.Has(Method)) {
		faults = append(faults, "a star comes too early, or in a method")
	}
	return faults
}

func traitFaults(row *Call, file string) (faults []string) {
	for _, trait := range row.Traits {
		if !slices.Contains(knownTraits, trait) {
			faults = append(faults, "unknown trait "+string(trait))
		}
	}
	isCore := slices.Contains([]string{"runtime.txt", "driver.txt", "hip.txt"}, path.Base(file))
	if !isCore && !row.Has(Library) {
		faults = append(faults, "lacks the library trait")
	}
	if row.Effect == Alloc && !slices.ContainsFunc([]Trait{OnDevice, Pinned, Managed, Pageable}, row.Has) {
		faults = append(faults, "lacks a kind of memory")
	}
	return faults
}

func roleFaults(row *Call) (faults []string) {
	roles, known := effectRoles[row.Effect]
	if !known {
		return []string{"unknown effect " + string(row.Effect)}
	}
	for _, role := range strings.Fields(roles.needs) {
		if row.Index(Role(role)) < 0 {
			faults = append(faults, "lacks the role "+role)
		}
	}
	allowed := strings.Fields("_ ... " + roles.needs + " " + roles.reads)
	isNode := row.Index(Parent) >= 0
	if isNode {
		allowed = append(allowed, "out", "parent", "after", "nodes")
	}
	for i, role := range row.Params {
		switch {
		case !slices.Contains(allowed, string(role)):
			faults = append(faults, "its effect does not read the role "+string(role))
		case role == End && (i == 0 || !slices.Contains([]Role{Reads, Writes, Updates}, row.Params[i-1])):
			faults = append(faults, "an end follows no range")
		}
	}
	makes := slices.Contains([]Effect{Alloc, Alias, CreateStream, CurrentStream, Clock}, row.Effect)
	if makes && row.Index(Out) < 0 && !row.Has(Returns) && !row.Has(Starts) && !row.Has(Stops) {
		faults = append(faults, "what it makes goes nowhere")
	}
	if row.Effect == Copy && !row.Has(Blocks) && row.Index(Stream) < 0 && !isNode {
		faults = append(faults, "a copy that does not block has a stream")
	}
	return faults
}

func TestOverloadsGrowLonger(t *testing.T) {
	roleCounts := map[string]int{}
	for l := range tableLines(callTables) {
		for _, row := range parseRows(l) {
			key := fmt.Sprint(row.Name, row.Has(Method))
			if earlier, seen := roleCounts[key]; seen && earlier >= len(row.Params) && !row.Has(Sorted) {
				t.Errorf("%s:%d: %s is a duplicate, or follows a longer overload", l.file, l.number, row.Name)
			}
			roleCounts[key] = len(row.Params)
		}
	}
}

func TestNameTablesAreWellFormed(t *testing.T) {
	for file, fields := range map[string]int{"constants": 1, "sizes": 1, "removed": 3, "signals": 0} {
		seen := map[string]bool{}
		for l := range tableLines("tables/names/" + file + ".txt") {
			if len(l.fields) < fields || len(l.fields) > fields && file != "removed" {
				t.Errorf("%s:%d: wrong number of fields", l.file, l.number)
			}
			for _, name := range l.names {
				if seen[name] || strings.ContainsAny(name, "{},*") {
					t.Errorf("%s:%d: %s is malformed or a duplicate", l.file, l.number, name)
				}
				seen[name] = true
			}
		}
	}
	for name, removal := range removals() {
		if !slices.Contains([]RemovalKind{RemovedCall, RemovedType, RemovedField, RemovedName, RemovedForm}, removal.Kind) {
			t.Errorf("%s: unknown kind %s", name, removal.Kind)
		}
	}
}

// A file is parsed only if it holds a signal, so a device call without one would go unseen.
func TestEveryDeviceCallHasASignal(t *testing.T) {
	commonWords := []string{"enqueue"}
	for l := range tableLines(callTables) {
		for _, row := range parseRows(l) {
			if !touchesDevice(row.Effect) || path.Base(l.file) == "host.txt" || slices.Contains(commonWords, row.Name) {
				continue
			}
			parts := strings.Split(strings.ReplaceAll(row.Name, "*", "x"), "::")
			if !slices.ContainsFunc(parts, func(part string) bool { return Signals([]byte(part)) }) {
				t.Errorf("%s:%d: nothing in %s is a signal", l.file, l.number, row.Name)
			}
		}
	}
}

func BenchmarkLoadCatalog(b *testing.B) {
	for b.Loop() {
		loadCatalog()
	}
}
