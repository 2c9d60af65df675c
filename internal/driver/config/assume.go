package config

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var (
	assumedName   = regexp.MustCompile(`^[\pL_][\pL\d_]*((::|\.|->)[\pL_][\pL\d_]*)*$`)
	nameSeparator = regexp.MustCompile(`::|\.|->`)
)

// NameParts returns the words of a name that is given a value, such as Job::count or options.size.
func NameParts(written string) []string { return nameSeparator.Split(written, -1) }

func checkAssumedName(written string) error {
	if !assumedName.MatchString(written) {
		return fmt.Errorf("%q is not the name of a variable, such as n, Job::n or options.n", written)
	}
	return nil
}

// Assume reads NAME=VALUE. The value is true, false or a whole number, which may be written as 4e6 or 0x100.
func (s *Settings) Assume(text string) error {
	written, number, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write NAME=VALUE, such as n=4000000")
	}
	if s.Assumed == nil {
		s.Assumed = map[string]int64{}
	}
	value, err := parseAssumed(strings.TrimSpace(number))
	written = strings.TrimSpace(written)
	s.Assumed[written] = value
	return errors.Join(checkAssumedName(written), err)
}

func parseAssumed(text string) (int64, error) {
	switch text {
	case "true":
		return 1, nil
	case "false":
		return 0, nil
	}
	if number, _, err := big.ParseFloat(text, 0, 64, big.ToZero); err == nil {
		if value, accuracy := number.Int64(); accuracy == big.Exact && number.IsInt() {
			return value, nil
		}
	}
	return 0, fmt.Errorf("%q is not a whole number, true or false", text)
}

// readAssumed reads options.n = 4, which TOML makes a table in a table, as the name options.n.
func readAssumed(table value) map[string]int64 {
	values := map[string]int64{}
	var read func(prefix string, table value)
	read = func(prefix string, table value) {
		table.entries(func(entry value) {
			written := prefix + entry.key
			if _, nested := entry.raw.(map[string]any); nested {
				read(written+".", entry)
				return
			}
			number, err := parseAssumed(fmt.Sprint(entry.raw))
			entry.check(errors.Join(checkAssumedName(written), err))
			values[written] = number
		})
	}
	read("", table)
	return values
}
