// Package baseline records the findings that a project has accepted, so that only new ones are reported.
package baseline

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/savedfile"
)

const formatVersion = 1

// Identity tells a finding from others without a line number, so that it survives moved lines and reformatting.
type Identity struct {
	Path      string `json:"path"` // with forward slashes, from the top of the checkout
	Function  string `json:"function"`
	Rule      string `json:"rule"`
	Statement string `json:"statement"` // a hash, since a statement can be of any length
}

// Identify returns the identity of a finding in a statement, whose code has no white space or comments.
func Identify(rule, path, function, code string) Identity {
	return Identity{Path: path, Function: function, Rule: rule, Statement: hash(code)}
}

// Fingerprint names the nth finding with this identity.
func (id Identity) Fingerprint(n int) string {
	return fmt.Sprintf("%s:%d", hash(strings.Join([]string{id.Path, id.Function, id.Rule, id.Statement}, "\x00")), n)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Baseline counts the accepted findings of each identity.
type Baseline map[Identity]int

// Take reports whether a finding is accepted, and uses up that acceptance: one more copy of a statement is new.
func (b Baseline) Take(id Identity) bool {
	if b[id] == 0 {
		return false
	}
	b[id]--
	return true
}

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

type entry struct {
	Identity
	Count int `json:"count"`
}

// Load reads a baseline file.
func Load(path string) (Baseline, error) {
	saved, err := savedfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, saved)
}

func parse(path string, saved []byte) (Baseline, error) {
	var d document
	err := savedfile.DecodeJSON(path, saved, &d)
	switch {
	case d.Version > formatVersion: // whatever else the later format changed
		return nil, fmt.Errorf("%s: format version %d is not supported; this cudalint reads version %d", path, d.Version, formatVersion)
	case err != nil:
		return nil, err
	case d.Version != formatVersion || d.Findings == nil:
		return nil, fmt.Errorf(`%s: not a baseline: it needs "version": %d and "findings"; make one with --write-baseline`, path, formatVersion)
	}
	b := Baseline{}
	for i, e := range d.Findings {
		if e.Path == "" || e.Rule == "" || e.Statement == "" || e.Count < 1 {
			return nil, fmt.Errorf(`%s: finding %d needs "path", "rule", "statement" and a positive "count"; make the file with --write-baseline`, path, i+1)
		}
		b[e.Identity] += e.Count
	}
	return b, nil
}

// Save replaces the file at path atomically. Entries are sorted, so that the file diffs well.
func (b Baseline) Save(path string) error {
	d := document{Version: formatVersion, Findings: []entry{}}
	for _, id := range slices.SortedFunc(maps.Keys(b), compare) {
		d.Findings = append(d.Findings, entry{id, b[id]})
	}
	text, err := printable.JSON(d)
	if err != nil {
		return err
	}
	return savedfile.Replace(path, text)
}

func compare(a, b Identity) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Statement, b.Statement))
}
