package cudaapi

import "slices"

// Sort is what can be told about an argument without its exact type.
type Sort uint8

// The sorts.
const (
	AnySort Sort = iota
	Zero         // a literal, which can be a number, a pointer or a stream
	Number
	Address
	StreamSort
	Object
)

// accepted lists the sorts that each role takes. Any other role takes all but a stream.
var accepted = map[Role][]Sort{
	Scratch: {Zero, Address}, Out: {Number}, Count: {Zero, Number}, Amount: {Zero, Number}, Segments: {Zero, Number},
	Reads: {Address, Object}, Writes: {Address, Object}, Updates: {Address, Object}, Buffers: {Object},
	Functor: {Address, Object}, Stream: {Zero, StreamSort, Object},
}

func (c *Call) takes(args []Sort) bool {
	if len(args) > len(c.Params) || slices.ContainsFunc(c.Params[len(args):], func(r Role) bool { return r != Ignored && r != Stream }) {
		return false
	}
	for i, sort := range args {
		sorts, limited := accepted[c.Params[i]]
		if sort != AnySort && (limited && !slices.Contains(sorts, sort) || !limited && sort == StreamSort) {
			return false
		}
	}
	return true
}

// ChooseBy is Choose for overloads that the number of arguments does not tell apart. Where several fit, or none does,
// the row that it returns holds only what they agree on.
func ChooseBy(rows []*Call, args []Sort) *Call {
	fitting := slices.DeleteFunc(slices.Clone(rows), func(c *Call) bool { return !c.takes(args) })
	if len(fitting) == 1 {
		return fitting[0]
	} else if len(fitting) == 0 {
		fitting = rows
	}
	shared := *fitting[0]
	for _, other := range fitting[1:] {
		same := 0
		for same < min(len(shared.Params), len(other.Params)) && shared.Params[same] == other.Params[same] {
			same++
		}
		shared.Params = shared.Params[:same]
	}
	shared.Params = append(slices.Clip(shared.Params), Remaining)
	return &shared
}
