package token

import (
	"math"
	"strconv"
	"strings"
)

// Integer returns the value of a number token if it is whole. That includes 1e6, which is a common way to write a size.
func (t Token) Integer() (int64, bool) {
	text := t.Text.String()
	if n, err := strconv.ParseUint(strings.TrimRight(text, "uUlLzZ"), 0, 64); err == nil {
		return int64(n), true
	}
	f, err := strconv.ParseFloat(strings.TrimRight(text, "fFlL"), 64)
	return int64(f), err == nil && f == math.Trunc(f) && f >= 1000 && f < 1e18
}

// Fold applies a binary operator to constants. It fails on a division by zero and on an operator that it does not know.
func Fold(op string, a, b int64) (int64, bool) {
	var holds bool
	switch op {
	case "+":
		return a + b, true
	case "-":
		return a - b, true
	case "*":
		return a * b, true
	case "/", "%":
		if b == 0 {
			return 0, false
		} else if op == "/" {
			return a / b, true
		}
		return a % b, true
	case "<<":
		return a << (b & 63), true
	case ">>":
		return a >> (b & 63), true
	case "&":
		return a & b, true
	case "|":
		return a | b, true
	case "^":
		return a ^ b, true
	case "<":
		holds = a < b
	case ">":
		holds = a > b
	case "<=":
		holds = a <= b
	case ">=":
		holds = a >= b
	case "==":
		holds = a == b
	case "!=":
		holds = a != b
	case "&&":
		holds = a != 0 && b != 0
	case "||":
		holds = a != 0 || b != 0
	default:
		return 0, false
	}
	if holds {
		return 1, true
	}
	return 0, true
}
