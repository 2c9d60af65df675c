package config

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyPath names a value in a TOML document: its keys and array indices, each after a NUL.
type keyPath string

func (p keyPath) key(name string) keyPath { return p + "\x00" + keyPath(name) }
func (p keyPath) index(i int) keyPath     { return p.key(strconv.Itoa(i)) }

// lineFinder looks for the line of one value, which the decoder does not keep.
type lineFinder struct {
	wanted keyPath
	best   keyPath // the longest prefix of wanted seen so far
	offset uint32
}

// lineOf returns the line of a value in a valid document, or else of the nearest table that holds it.
func lineOf(text []byte, wanted keyPath) int {
	f := lineFinder{wanted: wanted}
	var parser unstable.Parser
	parser.Reset(text)
	var table keyPath
	lengths := map[keyPath]int{} // of each array of tables so far
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			f.keyValue(table, node)
			continue
		}
		table = ""
		for keys := node.Key(); keys.Next(); {
			table = table.key(string(keys.Node().Data))
			f.see(table, keys.Node())
			if keys.IsLast() && node.Kind == unstable.ArrayTable {
				lengths[table]++
			}
			if n := lengths[table]; n > 0 {
				table = table.index(n - 1)
				f.see(table, keys.Node())
			}
		}
	}
	return 1 + bytes.Count(text[:f.offset], []byte("\n"))
}

func (f *lineFinder) see(path keyPath, node *unstable.Node) {
	if node.Raw.Length > 0 && len(path) > len(f.best) && strings.HasPrefix(string(f.wanted)+"\x00", string(path)+"\x00") {
		f.best, f.offset = path, node.Raw.Offset
	}
}

func (f *lineFinder) keyValue(path keyPath, node *unstable.Node) {
	for keys := node.Key(); keys.Next(); {
		path = path.key(string(keys.Node().Data))
		f.see(path, keys.Node())
	}
	f.value(path, node.Value())
}

func (f *lineFinder) value(path keyPath, node *unstable.Node) {
	f.see(path, node)
	for i, children := 0, node.Children(); children.Next(); i++ {
		if node.Kind == unstable.InlineTable {
			f.keyValue(path, children.Node())
		} else {
			f.value(path.index(i), children.Node())
		}
	}
}
