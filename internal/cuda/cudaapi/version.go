package cudaapi

import "fmt"

// Version is a release of the CUDA toolkit.
type Version struct{ Major, Minor int }

// Number returns the version as CUDART_VERSION spells it.
func (v Version) Number() int { return v.Major*1000 + v.Minor*10 }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }
