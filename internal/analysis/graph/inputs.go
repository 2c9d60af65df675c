package graph

// Scale is what a size that is no constant depends on.
type Scale struct {
	Fixed  bool     // only the sizes of types
	Bulk   bool     // something that also sizes an allocation or a launch
	Inputs []string // the variables that hold what it is computed from
}

// Sample is a small value that a run gave to an unknown count, such as of turns, streams or devices.
type Sample struct {
	Inputs []string // the variables that hold it, or what it is computed from
	Value  int64
}
