package cudaapi

import (
	"slices"
	"strings"
)

// Lookup returns the overloads of a function named exactly as in the tables, else those of the
// pattern that spells out most of the name. Rows are shared: callers must not change them.
func Lookup(qualified string) []*Call {
	rows := calls().lookup(qualified)
	if rows == nil && strings.HasPrefix(qualified, hipPrefix) {
		return portedRows(qualified)
	}
	return rows
}

func (c *catalog) lookup(qualified string) []*Call {
	if rows := c.exact[qualified]; rows != nil {
		return rows
	}
	return bestMatch(c.patterns, qualified)
}

// LookupSuffix is Lookup for a name that may lack leading namespaces, as in steady_clock::now.
// Where several rows fit, std's wins. C functions are also found under :: and std::.
func LookupSuffix(written string) []*Call {
	c := calls()
	written, global := strings.CutPrefix(written, "::")
	if rows := Lookup(written); rows != nil {
		return rows
	}
	if bare, ok := strings.CutPrefix(written, "std::"); ok {
		return c.exact[bare]
	}
	if global {
		return nil
	}
	if rows := c.suffixes[written]; rows != nil {
		return rows
	}
	return bestMatch(c.suffixPatterns, written)
}

// LookupMethod returns the overloads of a method, given its bare name.
func LookupMethod(method string) []*Call { return calls().methods[method] }

// Choose returns the overload with exactly that many roles, else the first with room for that many
// arguments, else the last, or nil if there is none. The count includes a policy, written or not,
// and a method's object. In the row returned, Remaining can only be the last role.
func Choose(rows []*Call, arguments int) *Call {
	if len(rows) == 0 {
		return nil
	}
	i := slices.IndexFunc(rows, func(c *Call) bool { return len(c.Params) == arguments })
	if i < 0 {
		i = slices.IndexFunc(rows, func(c *Call) bool { return len(c.Params) > arguments || c.Index(Remaining) >= 0 })
	}
	if i < 0 {
		i = len(rows) - 1
	}
	return rows[i].alignedTo(arguments)
}

// alignedTo moves the roles that follow Remaining to the last arguments.
func (c *Call) alignedTo(arguments int) *Call {
	gap := c.Index(Remaining)
	if gap < 0 || gap == len(c.Params)-1 {
		return c
	}
	between := Ignored
	if c.Index(Config) > gap {
		between = Uses
	}
	skipped := slices.Repeat([]Role{between}, max(0, arguments-len(c.Params)+1))
	aligned := *c
	aligned.Params = slices.Concat(c.Params[:gap], skipped, c.Params[gap+1:])
	return &aligned
}

// Has reports whether the row, which may be nil, has the trait.
func (c *Call) Has(t Trait) bool { return c != nil && slices.Contains(c.Traits, t) }

// Index returns the position of the first parameter with the role, or -1. The row may be nil.
func (c *Call) Index(r Role) int {
	if c == nil {
		return -1
	}
	return slices.Index(c.Params, r)
}

// StreamSetters returns the calls that give a library's handle its stream.
func StreamSetters() []string { return calls().streamSetters }

// MayBeRuntime is a quick test that every name of the runtime, the driver and HIP passes.
func MayBeRuntime(name string) bool {
	return strings.HasPrefix(name, "cu") || strings.HasPrefix(name, hipPrefix)
}
