package cudaapi

import (
	"slices"
	"strings"
	"sync"
)

// catalog holds the rows of all call tables, indexed for each kind of lookup.
type catalog struct {
	streamSetters  []string
	exact          map[string][]*Call
	methods        map[string][]*Call
	suffixes       map[string][]*Call // names that have lost leading namespaces
	patterns       patternSet
	suffixPatterns patternSet
}

const callTables = "tables/*.txt"

var calls = sync.OnceValue(loadCatalog)

func loadCatalog() *catalog {
	c := &catalog{
		exact:          make(map[string][]*Call, 4096), // growing it would double the time to load
		methods:        map[string][]*Call{},
		suffixes:       make(map[string][]*Call, 512),
		patterns:       patternSet{},
		suffixPatterns: patternSet{},
	}
	for l := range tableLines(callTables) {
		rows := parseRows(l)
		for i := range rows {
			c.add(&rows[i])
		}
	}
	return c
}

// parseRows returns a row for each name of the line. They share their traits and roles.
func parseRows(l line) []Call {
	words := strings.Split(l.fields[0], ",")
	traits, roles := convert[Trait](words[1:]), convert[Role](l.fields[1:])
	rows := make([]Call, len(l.names))
	for i, name := range l.names {
		rows[i] = Call{Name: name, Effect: Effect(words[0]), Traits: traits, Params: roles}
		if strings.HasPrefix(name, hipPrefix) {
			rows[i].Traits = append(slices.Clip(traits), HIP)
		} else if strings.HasSuffix(name, "_ptsz") || strings.HasSuffix(name, "_ptds") {
			rows[i].Traits = append(slices.Clip(traits), PerThread)
		}
	}
	return rows
}

func convert[Word ~string](words []string) []Word {
	converted := make([]Word, len(words))
	for i, word := range words {
		converted[i] = Word(word)
	}
	return converted
}

func (c *catalog) add(row *Call) {
	if row.Effect == SetStream {
		c.streamSetters = append(c.streamSetters, row.Name)
		if ported, ok := HIPName(row.Name); ok {
			c.streamSetters = append(c.streamSetters, ported)
		}
	}
	switch {
	case row.Has(Method):
		c.methods[row.Name] = append(c.methods[row.Name], row)
	case strings.Contains(row.Name, "*"):
		c.patterns.add(row.Name, row)
		for name, ok := dropNamespace(row.Name); ok && strings.Contains(name, "::"); name, ok = dropNamespace(name) {
			c.suffixPatterns.add(name, row)
		}
	default:
		c.exact[row.Name] = append(c.exact[row.Name], row)
		for name, ok := dropNamespace(row.Name); ok; name, ok = dropNamespace(name) {
			c.addSuffix(name, row)
		}
	}
}

// addSuffix gives a shortened name to the first row that claims it, unless a std row does too.
func (c *catalog) addSuffix(suffix string, row *Call) {
	holders := c.suffixes[suffix]
	switch {
	case len(holders) == 0 || holders[0].Name == row.Name:
		c.suffixes[suffix] = append(holders, row)
	case strings.HasPrefix(row.Name, "std::"):
		c.suffixes[suffix] = []*Call{row}
	}
}

// dropNamespace removes the first qualifier, as a using-directive allows. A class stays,
// since a bare Sum or now is never DeviceReduce's or steady_clock's.
func dropNamespace(name string) (string, bool) {
	qualifier, rest, found := strings.Cut(name, "::")
	isClass := 'A' <= qualifier[0] && qualifier[0] <= 'Z' || strings.HasSuffix(qualifier, "_clock")
	return rest, found && !isClass
}
