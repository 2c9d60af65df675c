// Package syntax parses declarations with tree-sitter and lowers them to the IR.
package syntax

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// The binding compiles tree-sitter but does not export its header, so the few calls used are declared here.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
void *tree_sitter_cpp(void);
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_has_error(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint32_t ts_language_symbol_count(const void *);
const char *ts_language_symbol_name(const void *, uint16_t);
uint32_t ts_language_field_count(const void *);
const char *ts_language_field_name_for_id(const void *, uint16_t);

typedef struct { uint32_t start, end, depth; uint16_t symbol, field; } FlatNode;
typedef struct { FlatNode *nodes; uint32_t count; bool failed; } FlatTree;

static void *new_parser(void) {
	void *parser = ts_parser_new();
	ts_parser_set_language(parser, tree_sitter_cpp());
	return parser;
}

// parse_flat lists the named nodes in preorder, so that a whole tree costs one call from Go.
static FlatTree parse_flat(void *parser, const char *text, uint32_t length) {
	void *tree = ts_parser_parse_string(parser, NULL, text, length);
	TSNode root = ts_tree_root_node(tree);
	FlatTree flat = {malloc(sizeof(FlatNode) * ts_node_descendant_count(root)), 0, ts_node_has_error(root)};
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (uint32_t depth = 0;;) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		if (ts_node_is_named(node)) {
			flat.nodes[flat.count++] = (FlatNode){ts_node_start_byte(node), ts_node_end_byte(node), depth,
				ts_node_symbol(node), ts_tree_cursor_current_field_id(&cursor)};
			if (ts_tree_cursor_goto_first_child(&cursor)) {
				depth++;
				continue;
			}
		}
		while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
			ts_tree_cursor_goto_parent(&cursor);
			depth--;
		}
		if (depth == 0) break;
	}
	ts_tree_cursor_delete(&cursor);
	ts_tree_delete(tree);
	return flat;
}
*/
import "C"

import (
	"iter"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	_ "github.com/smacker/go-tree-sitter/cpp" // links tree-sitter and its C++ grammar

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var kindNames, fieldNames = grammarNames()

func grammarNames() (kinds, fields []string) {
	language := C.tree_sitter_cpp()
	for i := range C.ts_language_symbol_count(language) {
		kinds = append(kinds, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(i))))
	}
	fields = []string{""}
	for i := range C.ts_language_field_count(language) {
		fields = append(fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(i+1))))
	}
	return kinds, fields
}

type parser struct {
	handle  unsafe.Pointer
	text    []byte
	tokenAt []int32 // for each byte of text, the token that holds it or that follows it
}

var parsers = sync.Pool{New: func() any {
	p := &parser{handle: C.new_parser()}
	runtime.AddCleanup(p, func(handle unsafe.Pointer) { C.ts_parser_delete(handle) }, p.handle)
	return p
}}

type flatNode struct {
	first, end    int32 // its tokens
	next          int32 // the node after its descendants
	symbol, field uint16
}

type tree struct {
	tokens []token.Token
	nodes  []flatNode
	failed bool
	blocks map[int32][]token.Token // the blocks that were left out, by the index of their brace
}

// keywords are the words that the grammar tells from other identifiers. All others are rendered alike.
var keywords = func() name.Set {
	words := name.SetOf(strings.Fields(`bool char int float double void size_t ssize_t ptrdiff_t intptr_t uintptr_t nullptr_t
		int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t char8_t char16_t char32_t TRUE FALSE NULL`)...)
	for _, kind := range kindNames {
		if isKeyword(kind) {
			words[name.Of(kind)] = true
		}
	}
	return words
}()

// isKeyword picks them from the names of the grammar's symbols. The few that are longer are rewritten before parsing.
func isKeyword(kind string) bool {
	const longest = 9
	return kind != "" && len(kind) <= longest && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// Trees of short texts are remembered, up to a number that bounds their memory.
const (
	longestRemembered = 600
	mostRemembered    = 30_000
)

var (
	remembered      sync.Map // rendered text to tree, without tokens
	rememberedCount atomic.Int32
)

func (p *parser) render(tokens []token.Token) {
	p.text, p.tokenAt = p.text[:0], p.tokenAt[:0]
	for i, t := range tokens {
		text := t.Text.String()
		switch {
		case t.Kind == token.Number:
			text = "1"
		case t.Kind == token.Ident && !keywords[t.Text]:
			text = "x"
		}
		if t.Kind != '>' || t.Flags&token.Spaced != 0 || token.At(tokens, i-1).Kind != '>' {
			p.text = append(p.text, ' ')
		}
		for p.text = append(p.text, text...); len(p.tokenAt) < len(p.text); {
			p.tokenAt = append(p.tokenAt, int32(i))
		}
	}
	p.text, p.tokenAt = append(p.text, '\n'), append(p.tokenAt, int32(len(tokens)), int32(len(tokens)))
}

func parse(tokens []token.Token) *tree {
	p, _ := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.render(tokens)
	key := ""
	if len(p.text) <= longestRemembered {
		key = string(p.text)
		if known, ok := remembered.Load(key); ok {
			t, _ := known.(tree)
			t.tokens = tokens
			return &t
		}
	}
	flat := C.parse_flat(p.handle, (*C.char)(unsafe.Pointer(&p.text[0])), C.uint32_t(len(p.text)))
	defer C.free(unsafe.Pointer(flat.nodes))
	t := &tree{tokens: tokens, nodes: make([]flatNode, flat.count), failed: bool(flat.failed)}
	var open []int32
	for i, n := range unsafe.Slice(flat.nodes, flat.count) {
		for ; len(open) > int(n.depth); open = open[:len(open)-1] {
			t.nodes[open[len(open)-1]].next = int32(i)
		}
		open = append(open, int32(i))
		t.nodes[i] = flatNode{p.tokenAt[n.start], p.tokenAt[n.end], int32(flat.count), uint16(n.symbol), uint16(n.field)}
	}
	if key != "" && rememberedCount.Load() < mostRemembered {
		rememberedCount.Add(1)
		remembered.Store(key, tree{nodes: t.nodes, failed: t.failed})
	}
	return t
}

// node is a named node of a tree. The zero node stands for one that is absent, and has no kind and no children.
type node struct {
	*tree
	index int32
}

func (t *tree) root() node { return node{t, 0} }

func (n node) exists() bool { return n.tree != nil }

func (n node) kind() string {
	if !n.exists() || int(n.nodes[n.index].symbol) >= len(kindNames) {
		return ""
	}
	return kindNames[n.nodes[n.index].symbol]
}

func (n node) fieldName() string { return fieldNames[n.nodes[n.index].field] }

func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		if !n.exists() {
			return
		}
		for i := n.index + 1; i < n.nodes[n.index].next && yield(node{n.tree, i}); {
			i = n.nodes[i].next
		}
	}
}

func (n node) field(name string) node {
	for child := range n.children() {
		if child.fieldName() == name {
			return child
		}
	}
	return node{}
}

func (n node) firstChild() node {
	for child := range n.children() {
		return child
	}
	return node{}
}

func (n node) lastChild() (last node) {
	for child := range n.children() {
		last = child
	}
	return last
}

func (n node) text() []token.Token {
	if !n.exists() {
		return nil
	}
	flat := n.nodes[n.index]
	return n.tokens[flat.first:max(flat.first, flat.end)]
}

func (n node) firstToken() token.Token { return token.At(n.text(), 0) }

// tokenAfter returns the token that stands skip places after the node.
func (n node) tokenAfter(skip int) token.Token {
	if !n.exists() {
		return token.Token{}
	}
	return token.At(n.tokens, int(n.nodes[n.index].end)+skip)
}
