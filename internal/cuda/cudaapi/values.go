package cudaapi

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	constants = sync.OnceValue(func() map[string]int64 { return loadValues("tables/names/constants.txt") })
	sizes     = sync.OnceValue(func() map[string]int64 { return loadValues("tables/names/sizes.txt") })
)

// Constant returns the value of an enumerator or macro from a header that projects don't ship.
func Constant(name string) (int64, bool) {
	value, ok := constants()[name]
	for _, original := range cudaNames(name) {
		if !ok {
			value, ok = constants()[original]
		}
	}
	return value, ok
}

// SizeOf returns the size in bytes, on 64-bit Linux, of a library type such as uint32_t or float4.
func SizeOf(typeName string) (int64, bool) {
	size, ok := sizes()[strings.TrimPrefix(strings.TrimPrefix(typeName, "::"), "std::")]
	for _, original := range cudaNames(typeName) {
		if !ok {
			size, ok = sizes()[original]
		}
	}
	return size, ok
}

func loadValues(file string) map[string]int64 {
	values := make(map[string]int64, 256)
	for l := range tableLines(file) {
		value := must(strconv.ParseInt(l.fields[0], 0, 64))
		for _, name := range l.names {
			values[name] = value
		}
	}
	return values
}

var statusPrefixes = []string{"cu", "hip", "nccl", "MPI_", "nv", "npp", "optix"}

// ReturnsStatus reports whether the call's result is a status, which is taken to be success.
func (c *Call) ReturnsStatus() bool {
	if c.Has(Returns) || c.Has(Valued) || c.Has(True) || c.Effect == HostCall || c.Index(Policy) >= 0 {
		return false
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) }
	describes := strings.HasSuffix(c.Name, "String") || strings.HasSuffix(c.Name, "Name") || strings.Contains(c.Name, "ChannelDesc")
	return c.Effect != None || slices.ContainsFunc(statusPrefixes, hasPrefix) && !describes
}
