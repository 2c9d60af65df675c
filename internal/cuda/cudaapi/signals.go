package cudaapi

import "sync"

// signalFamilies start the names of the CUDA libraries' C functions. They tell cudaMalloc from malloc.
var signalFamilies = [...]string{"cu", hipPrefix, "nccl", "nv", "npp", "optix"}

// signalWords are the namespaces, types and methods that no C function's row covers.
type signalWords struct {
	words   map[string]bool
	lengths [256]uint64 // by first byte, a bit for each length: most identifiers need no hashing
}

var signals = sync.OnceValue(func() *signalWords {
	s := &signalWords{words: map[string]bool{}}
	for l := range tableLines("tables/names/signals.txt") {
		for _, word := range l.names {
			s.words[word] = true
			s.lengths[word[0]] |= 1 << len(word)
		}
	}
	return s
})

// Signals reports whether the identifier alone shows that code can touch the GPU. It allocates only for HIP's names.
func Signals(identifier []byte) bool {
	if len(identifier) == 0 {
		return false
	}
	s := signals()
	if s.lengths[identifier[0]]>>len(identifier)&1 != 0 && s.words[string(identifier)] {
		return true
	}
	for _, family := range signalFamilies {
		if identifier[0] == family[0] && startsWith(identifier, family) {
			return namesDeviceCall(identifier)
		}
	}
	return false
}

func namesDeviceCall(identifier []byte) bool {
	c := calls()
	rows := c.exact[string(identifier)]
	if rows == nil {
		rows = bestMatch(c.patterns, identifier)
	}
	if rows == nil && startsWith(identifier, hipPrefix) {
		rows = portedRows(string(identifier))
	}
	if rows != nil && touchesDevice(rows[0].Effect) {
		return true
	}
	// A file whose only CUDA call has been removed still deserves its finding.
	return removals()[string(identifier)].Kind == RemovedCall
}

func touchesDevice(e Effect) bool {
	return e != None && e != GetDevice && e != HostCall && e != Complete && e != Clock && e != Exit && e != BeginGroup && e != EndGroup
}
