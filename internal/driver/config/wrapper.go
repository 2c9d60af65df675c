package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// behaviour is one value of a wrapper's "does", with the keys that go with it.
type behaviour struct {
	effect   cudaapi.Effect
	traits   []cudaapi.Trait
	required []string
	optional []string
}

var behaviours = map[string]behaviour{
	"nothing":                    {effect: cudaapi.None},
	"exit":                       {effect: cudaapi.Exit},
	"sync-device":                {effect: cudaapi.SyncDevice},
	"sync-stream":                {effect: cudaapi.SyncStream, required: []string{"stream"}},
	"sync-event":                 {effect: cudaapi.SyncEvent, required: []string{"event"}},
	"record-event":               {effect: cudaapi.Record, required: []string{"event"}, optional: []string{"stream"}},
	"stream-wait-event":          {effect: cudaapi.WaitEvent, required: []string{"stream", "event"}},
	"create-stream":              {effect: cudaapi.CreateStream, optional: []string{"result"}},
	"create-non-blocking-stream": {cudaapi.CreateStream, []cudaapi.Trait{cudaapi.NonBlocking}, nil, []string{"result"}},
	"current-stream":             {effect: cudaapi.CurrentStream},
	"allocate-device":            allocation(cudaapi.OnDevice),
	"allocate-pinned":            allocation(cudaapi.Pinned),
	"allocate-managed":           allocation(cudaapi.Managed),
	"allocate-pageable":          allocation(cudaapi.Pageable),
	"free":                       {cudaapi.Free, []cudaapi.Trait{cudaapi.Blocks}, []string{"pointer"}, nil},
	"free-async":                 {effect: cudaapi.Free, required: []string{"pointer", "stream"}},
	"copy":                       {cudaapi.Copy, []cudaapi.Trait{cudaapi.Blocks}, []string{"to", "from"}, []string{"bytes"}},
	"copy-async":                 {cudaapi.Copy, nil, []string{"to", "from"}, []string{"bytes", "stream"}},
	"device-work":                {cudaapi.Work, []cudaapi.Trait{cudaapi.Library}, nil, []string{"reads", "writes", "stream"}},
	"host-work":                  {effect: cudaapi.HostCall, optional: []string{"reads", "writes", "bytes"}},
}

func allocation(memory cudaapi.Trait) behaviour {
	return behaviour{cudaapi.Alloc, []cudaapi.Trait{memory}, nil, []string{"result", "bytes"}}
}

// argumentRoles maps the keys whose values are positions of arguments.
var argumentRoles = map[string]cudaapi.Role{
	"stream": cudaapi.Stream, "event": cudaapi.Event, "result": cudaapi.Out, "pointer": cudaapi.Pointer,
	"to": cudaapi.Dst, "from": cudaapi.Src, "bytes": cudaapi.Bytes, "reads": cudaapi.Reads, "writes": cudaapi.Writes,
}

const maxArguments = 64

var functionForm = regexp.MustCompile(`^(\w+::)*\w+$`)

// readWrapper turns a [[wrapper]] table into a row of the call tables.
func readWrapper(table value) cudaapi.Call {
	fields, _ := as[map[string]any](table, "a table")
	require := func(keys ...string) {
		for _, key := range keys {
			if fields[key] == nil {
				table.check(fmt.Errorf("this wrapper needs %q", key))
			}
		}
	}
	var call cudaapi.Call
	var does behaviour
	known := readers{"name": parsed(&call.Name, parseFunctionName), "does": parsed(&does, parseBehaviour)}
	for key, role := range argumentRoles {
		known[key] = func(v value) { assignRole(&call, role, v) }
	}
	table.fields(known)
	require("name", "does")
	require(does.required...)
	table.entries(func(entry value) {
		if argumentRoles[entry.key] != "" && !slices.Contains(does.required, entry.key) && !slices.Contains(does.optional, entry.key) {
			entry.check(fmt.Errorf("%q does not go with does = %q", entry.key, fields["does"]))
		}
	})
	call.Effect, call.Traits = does.effect, slices.Clone(does.traits)
	if does.effect == cudaapi.CurrentStream || slices.Contains(does.optional, "result") && fields["result"] == nil {
		call.Traits = append(call.Traits, cudaapi.Returns)
	}
	call.Params = append(call.Params, cudaapi.Remaining)
	return call
}

func parseFunctionName(text string) (string, error) {
	if !functionForm.MatchString(text) {
		return "", fmt.Errorf("%q is not a function's name, such as wait_for or gpu::wait_for", text)
	}
	return text, nil
}

func parseBehaviour(text string) (behaviour, error) {
	does, ok := behaviours[text]
	if !ok {
		return does, suggest.Unknown("behaviour", text, slices.Sorted(maps.Keys(behaviours)))
	}
	return does, nil
}

func assignRole(call *cudaapi.Call, role cudaapi.Role, v value) {
	if _, isList := v.raw.([]any); isList && (role == cudaapi.Reads || role == cudaapi.Writes) {
		v.elements(func(element value) { assignRole(call, role, element) }, "a list")
		return
	}
	position, _ := v.raw.(int64)
	if position < 1 || position > maxArguments {
		v.check(fmt.Errorf("%q needs an argument's position, from 1 to %d", v.key, maxArguments))
		return
	}
	for len(call.Params) < int(position) {
		call.Params = append(call.Params, cudaapi.Ignored)
	}
	switch slot := &call.Params[position-1]; {
	case *slot == cudaapi.Ignored:
		*slot = role
	case *slot == cudaapi.Reads && role == cudaapi.Writes: // keys are read in alphabetical order
		*slot = cudaapi.Updates
	default:
		v.check(fmt.Errorf("argument %d is given two meanings", position))
	}
}
