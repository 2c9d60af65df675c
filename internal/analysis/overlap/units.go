package overlap

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Micros is a time in microseconds.
type Micros float64

// MicrosOf converts a duration.
func MicrosOf(d time.Duration) Micros { return Micros(d) / Micros(time.Microsecond) }

// String gives about three digits, in the unit that suits.
func (t Micros) String() string {
	switch {
	case t >= 1e6:
		return threeDigits(float64(t)/1e6) + " s"
	case t >= 1e3:
		return threeDigits(float64(t)/1e3) + " ms"
	}
	return threeDigits(float64(t)) + " µs"
}

// Speedup puts the ratio of two times in words.
func Speedup(before, after Micros) string {
	switch percent := math.Round(float64(100 * (before/max(after, 1) - 1))); {
	case percent <= 0:
		return "no faster"
	case percent < 50:
		return fmt.Sprintf("%.0f%% faster", percent)
	}
	return fmt.Sprintf("%.1f times as fast", before/after)
}

// Bytes is a size.
type Bytes int64

// The units of size, which are powers of two as in CUDA's documentation.
const (
	KB Bytes = 1 << 10
	MB Bytes = 1 << 20
	GB Bytes = 1 << 30
)

// String gives about three digits, in the unit that suits.
func (n Bytes) String() string {
	switch {
	case n >= GB:
		return threeDigits(float64(n)/float64(GB)) + " GB"
	case n >= MB:
		return threeDigits(float64(n)/float64(MB)) + " MB"
	case n >= KB:
		return threeDigits(float64(n)/float64(KB)) + " KB"
	case n == 1:
		return "1 byte"
	}
	return strconv.FormatInt(int64(n), 10) + " bytes"
}

func threeDigits(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
