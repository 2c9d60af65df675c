//go:build !linux && !darwin

package savedfile

import "os"

// takeIdentity reports that a new file cannot take an old one's place: here it would lose its owner and access list.
func takeIdentity(*os.File, string) bool { return false }
