// Package rules holds every rule: one file has a rule's record, its page and its check.
package rules

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Group is a family of rules, which users can select by name.
type Group string

// The groups.
const (
	Sync     Group = "sync"
	Pageable Group = "pageable"
	SixtyKB  Group = "64kb"
	Overlap  Group = "overlap"
	API      Group = "api"
)

// Rule is the one record behind explain, the rule's page and its SARIF entry. Its texts are Markdown.
type Rule struct {
	ID      string
	Group   Group
	Level   finding.Level // the usual level; a finding can be weaker
	Summary string        // one line, plain text
	What    string        // what is reported
	Why     string        // why it hurts
	Remedy  string
	Quiet   string   // when it stays quiet, and what it cannot see
	Bad     string   // a whole CUDA file that the rule reports
	Good    string   // the same file, mended
	Library *Library // nil unless the rule also judges code for callers out of sight

	check func(*Pass) // asks one root's graph; nil for a rule that does not need one
}

// Library is the part of a rule's page about code whose callers are out of sight.
type Library struct {
	What      string
	Bad, Good string
}

var registry []*Rule

// register adds a rule, from the variable declaration in its file.
func register(r *Rule) *Rule {
	at, _ := slices.BinarySearchFunc(registry, r, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	registry = slices.Insert(registry, at, r)
	return r
}

// All returns the rules, sorted by ID.
func All() []*Rule { return slices.Clone(registry) }

// ByID returns the rule with the given ID, or nil.
func ByID(id string) *Rule {
	for _, r := range registry {
		if r.ID == id {
			return r
		}
	}
	return nil
}
