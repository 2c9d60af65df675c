// Package cudaapi knows what each runtime, driver, library and standard host call does.
// The knowledge is in tables/*.txt, whose format tables/README.md describes.
package cudaapi

// Effect is what a call does.
type Effect string

// The effects.
const (
	None           Effect = "none"
	HostCall       Effect = "host"
	Copy           Effect = "copy"
	Set            Effect = "set"
	Prefetch       Effect = "prefetch"
	Work           Effect = "work"
	Launch         Effect = "launch"
	Callback       Effect = "callback"
	Alloc          Effect = "alloc"
	Free           Effect = "free"
	Register       Effect = "register"
	Unregister     Effect = "unregister"
	Alias          Effect = "alias"
	CreateStream   Effect = "create-stream"
	DestroyStream  Effect = "destroy-stream"
	CurrentStream  Effect = "current-stream"
	SyncStream     Effect = "sync-stream"
	WaitEvent      Effect = "wait-event"
	CreateEvent    Effect = "create-event"
	DestroyEvent   Effect = "destroy-event"
	Record         Effect = "record"
	SyncEvent      Effect = "sync-event"
	Elapsed        Effect = "elapsed"
	SyncDevice     Effect = "sync-device"
	SetDevice      Effect = "set-device"
	GetDevice      Effect = "get-device"
	BeginCapture   Effect = "begin-capture"
	EndCapture     Effect = "end-capture"
	Instantiate    Effect = "instantiate"
	UpdateGraph    Effect = "update-graph"
	LaunchGraph    Effect = "launch-graph"
	CreateHandle   Effect = "create-handle"
	SetStream      Effect = "set-stream"
	GetStream      Effect = "get-stream"
	SetPointerMode Effect = "set-pointer-mode"
	CaptureStatus  Effect = "capture-status"
	Complete       Effect = "complete"
	Batch          Effect = "batch"
	CreateGraph    Effect = "create-graph"
	EmptyNode      Effect = "empty-node"
	AddEdges       Effect = "add-edges"
	RelaxCapture   Effect = "relax-capture"
	BeginGroup     Effect = "begin-group"
	EndGroup       Effect = "end-group"
	Trigger        Effect = "trigger"
	AwaitGrid      Effect = "await-grid"
	Clock          Effect = "clock"
	Exit           Effect = "exit"
)

// Role is what a parameter is for.
type Role string

// The roles.
const (
	Ignored   Role = "_"
	Out       Role = "out"
	Reads     Role = "r"
	Writes    Role = "w"
	Updates   Role = "rw"
	Atomic    Role = "atomic"
	Uses      Role = "use"
	End       Role = "end"
	Scalar    Role = "scalar"
	Result    Role = "result"
	Scratch   Role = "scratch"
	Functor   Role = "fn"
	Dst       Role = "dst"
	Src       Role = "src"
	Pointer   Role = "ptr"
	Bytes     Role = "bytes"
	Count     Role = "count"
	Items     Role = "items"
	Root      Role = "root"
	Rows      Role = "rows"
	DstPitch  Role = "dpitch"
	SrcPitch  Role = "spitch"
	Offset    Role = "offset"
	Position  Role = "at"
	CopyKind  Role = "kind"
	Params    Role = "params"
	Stream    Role = "stream"
	Policy    Role = "policy"
	Event     Role = "event"
	Since     Role = "since"
	Handle    Role = "handle"
	Flags     Role = "flags"
	Device    Role = "device"
	Graph     Role = "graph"
	Grid      Role = "grid"
	Block     Role = "block"
	Config    Role = "config"
	Args      Role = "args"
	Data      Role = "data"
	Amount    Role = "n"
	Segments  Role = "segments"
	Buffers   Role = "buffers"
	Back      Role = "back"
	Order     Role = "order"
	Parent    Role = "parent"
	After     Role = "after"
	Before    Role = "before"
	Nodes     Role = "nodes"
	Remaining Role = "..."
)

// Trait modifies an effect.
type Trait string

// The traits.
const (
	Blocks       Trait = "blocks"
	Query        Trait = "query"
	Library      Trait = "library"
	Outranks     Trait = "outranks"
	Returns      Trait = "returns"
	OnDevice     Trait = "device"
	Pinned       Trait = "pinned"
	Managed      Trait = "managed"
	Pageable     Trait = "pageable"
	ToHost       Trait = "d2h"
	ToDevice     Trait = "h2d"
	DeviceToSame Trait = "d2d"
	DstSymbol    Trait = "dst-symbol"
	SrcSymbol    Trait = "src-symbol"
	Symbol       Trait = "symbol"
	Peer         Trait = "peer"
	NonBlocking  Trait = "non-blocking"
	OnHost       Trait = "on-host"
	AnyMemory    Trait = "any-memory"
	Starts       Trait = "start"
	Stops        Trait = "stop"
	FromRoot     Trait = "from-root"
	Rank         Trait = "rank"
	Method       Trait = "method"
	Cooperative  Trait = "cooperative"
	Valued       Trait = "value"
	True         Trait = "true"
	Sorted       Trait = "by-sort"
	Scans        Trait = "scans"
	Visits       Trait = "visits"
	FreesScratch Trait = "frees-scratch"
	Uncapturable Trait = "uncapturable"
	Resets       Trait = "reset"
	WithStatus   Trait = "with-status"
	PerThread    Trait = "per-thread" // every row of a name that ends in _ptsz or _ptds has it
	HIP          Trait = "hip"        // every row of a hip name has it
)

// Call is one row of the tables.
type Call struct {
	Name   string
	Effect Effect
	Traits []Trait
	Params []Role
}
