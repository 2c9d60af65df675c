// Package baseline records the findings that a project has accepted, so that only new ones are reported.
package baseline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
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
	return Identity{Path: path, Function: function, Rule: rule, Statement: Hash(code)}
}

// Fingerprint names the nth finding with this identity.
func (id Identity) Fingerprint(n int) string {
	return fmt.Sprintf("%s:%d", Hash(strings.Join([]string{id.Path, id.Function, id.Rule, id.Statement}, "\x00")), n)
}

// Hash stands for a statement's code.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Baseline holds the accepted findings of each identity.
type Baseline map[Identity][]Entry

// Entry accepts a number of findings.
type Entry struct {
	Identity
	Count   int      `json:"count"`
	Context *Context `json:"context,omitempty"`
}

// Add accepts one more finding.
func (b Baseline) Add(o *Occurrence) {
	b[o.Identity] = append(b[o.Identity], Entry{o.Identity, 1, o.context()})
}

// Take reports whether a finding is accepted, and uses up that acceptance: one more copy of a statement is new.
func (b Baseline) Take(o *Occurrence) bool {
	take := func(id Identity, accepts func(*Context) bool) bool {
		i := slices.IndexFunc(b[id], func(e Entry) bool { return e.Count > 0 && accepts(e.Context) })
		if i >= 0 {
			b[id][i].Count--
		}
		return i >= 0
	}
	if take(o.Identity, func(c *Context) bool { return c != nil && c.accepts(o) }) {
		return true
	}
	return slices.ContainsFunc(append([]string{o.Statement}, o.Former...), func(statement string) bool {
		return take(Identity{o.Path, o.Function, o.Rule, statement}, func(c *Context) bool { return c == nil })
	})
}

// Without returns a copy that lacks some identities.
func (b Baseline) Without(drop func(Identity) bool) Baseline {
	kept := Baseline{}
	for id, entries := range b {
		if !drop(id) {
			kept[id] = slices.Clone(entries)
		}
	}
	return kept
}

// Clone returns a copy to take from.
func (b Baseline) Clone() Baseline { return b.Without(func(Identity) bool { return false }) }

// Len returns the number of findings that it would still accept.
func (b Baseline) Len() (count int) {
	for _, entries := range b {
		for _, e := range entries {
			count += e.Count
		}
	}
	return count
}

type document struct {
	Version  int     `json:"version"`
	Findings []Entry `json:"findings"`
}

// Load reads a baseline file.
func Load(path string) (Baseline, error) {
	saved, err := savedfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, saved)
}

// LoadToRewrite reads the file that a new baseline is to replace, which must be a baseline, empty or missing.
func LoadToRewrite(path string) (Baseline, error) {
	saved, err := savedfile.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(bytes.TrimSpace(savedfile.Text(saved))) == 0:
		return Baseline{}, nil
	case err != nil:
		return nil, err
	}
	b, err := parse(path, saved)
	switch {
	case err == nil:
		return b, nil
	case bytes.Contains(savedfile.Text(saved), []byte(`"statement":`)):
		return nil, fmt.Errorf("%w; it is not overwritten, so mend it or delete it", err)
	}
	return nil, fmt.Errorf("%s: this is not a baseline, so it is not overwritten; --write-baseline needs the name of a file to write", path)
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
		b[e.Identity] = append(b[e.Identity], e)
	}
	return b, nil
}

// Save replaces the file at path atomically. Entries are sorted, so that the file diffs well.
func (b Baseline) Save(path string) error {
	d := document{Version: formatVersion, Findings: []Entry{}}
	for _, id := range slices.SortedFunc(maps.Keys(b), compare) {
		d.Findings = append(d.Findings, b[id]...)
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
