package index

import (
	"bytes"
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// summary is what a pass over a file's bytes tells, which decides whether the file is ever parsed.
type summary struct {
	words   wordSet
	defines []wordHash // the names that may have a function body here
	sketch  *sketch.File
	signals bool // it names something that can reach the device
}

type wordHash uint32

func hashWord[T string | []byte](word T) wordHash {
	h := uint32(2166136261)
	for i := range len(word) {
		h = (h ^ uint32(word[i])) * 16777619
	}
	return wordHash(max(h, 1))
}

// qualified and asBase are the keys under which "A::word(...) {" and "class B : word" are listed among the definitions.
func (h wordHash) qualified() wordHash { return h*31 + 1 }
func (h wordHash) asBase() wordHash    { return h*31 + 2 }

// wordSet is an open-addressed set whose length is a power of two. A Go map would take several times the memory.
type wordSet []wordHash

func (s wordSet) slot(h wordHash) *wordHash {
	mask := wordHash(len(s) - 1)
	i := (h ^ h>>15) & mask
	for s[i] != 0 && s[i] != h {
		i = (i + 1) & mask
	}
	return &s[i]
}

func (s wordSet) has(h wordHash) bool { return len(s) > 0 && *s.slot(h) == h }

func newWordSet(words []wordHash, room int) wordSet {
	size := 8
	for size < room {
		size *= 2
	}
	s := make(wordSet, size)
	for _, h := range words {
		*s.slot(h) = h
	}
	return s
}

type scanner struct {
	summary
	builder  sketch.Builder
	marksOf  func([]byte) sketch.Marks
	marked   map[wordHash]sketch.Marks
	sieve    [1 << 10]bool // by the low bits of the marked words, so that few others are looked up
	distinct []wordHash
	callees  []wordHash // for each open parenthesis, the word before it
}

var scanners = sync.Pool{New: func() any { return &scanner{marked: map[wordHash]sketch.Marks{}} }}

var operatorHash, mainHash, classHash, structHash = hashWord("operator"), hashWord("main"), hashWord("class"), hashWord("struct")

func scan(path string, text []byte, marksOf func([]byte) sketch.Marks) summary {
	s, _ := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.summary, s.distinct, s.callees = summary{words: newWordSet(nil, min(len(text)/16, 1024))}, s.distinct[:0], s.callees[:0]
	s.builder, s.marksOf = sketch.NewBuilder(path, marksOf), marksOf
	clear(s.marked)
	clear(s.sieve[:])
	var last wordHash
	inHead, inBases := false, false
	for i := 0; i < len(text); {
		c := text[i]
		if token.IsWordByte(c) {
			start := i
			for i++; i < len(text) && (token.IsWordByte(text[i]) || c <= '9' && text[i] == '\''); {
				i++
			}
			if c > '9' {
				last = s.word(text[start:i])
				if inBases {
					s.defines = append(s.defines, last.asBase())
				}
				inHead = inHead || last == classHash || last == structHash
				if start > 1 && (text[start-1] == ':' && text[start-2] == ':' || text[start-1] == '~') || start > 2 && string(text[start-3:start]) == ":: " {
					last = last.qualified()
				}
			}
			continue
		}
		next := i + 1
		switch c {
		case '/':
			next = max(next, token.CommentEnd(text, i))
		case '"', '\'':
			next = token.QuoteEnd(text, i)
		case '#':
			s.builder.Directive(text, i)
		case '<':
			if bytes.HasPrefix(text[i:], []byte("<<<")) || bytes.HasPrefix(text[i:], []byte("<< <")) {
				s.builder.Word(sketch.Call | sketch.Work)
			}
			next = templateArgsEnd(text, i)
			if next > i+1 {
				s.wordsOf(text[i:next])
			}
		case ':':
			inBases = inHead
		case '{', ';':
			inHead, inBases = false, false
		case '(':
			inHead = inBases
			s.callees = append(s.callees, last)
		case ')':
			s.close(text, next)
		}
		// What an unclosed comment or string hides may matter, so the file is read and the user told.
		s.signals = s.signals || next == len(text) && token.IsUnclosed(text, i)
		if c > ' ' && c != '<' && c != '/' {
			last = 0
		}
		i = next
	}
	if s.words.has(operatorHash) {
		s.defines = append(s.defines, operatorHash.qualified())
	}
	s.sketch = s.builder.File
	s.sketch.Compiled, s.sketch.Program = isCompiled(path), slices.Contains(s.defines, mainHash)
	total := s.sketch.Total()
	s.signals = s.signals || total.Calls+total.Native > 0
	return s.summary
}

// templateArgsEnd steps over the arguments in f<int>(, so that f is the word before the parenthesis.
func templateArgsEnd(text []byte, open int) int {
	for i := open + 1; i < len(text)-1 && i < open+80; i++ {
		if c := text[i]; c == '>' && text[i+1] == '(' {
			return i + 1
		} else if !token.IsWordByte(c) && c != ' ' && c != ',' && c != ':' {
			break
		}
	}
	return open + 1
}

func (s *scanner) wordsOf(text []byte) {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !token.IsWordByte(byte(r)) }) {
		s.word(word)
	}
}

func (s *scanner) word(word []byte) wordHash {
	h := hashWord(word)
	if slot := s.words.slot(h); *slot == 0 {
		*slot, s.distinct = h, append(s.distinct, h)
		if marks := s.marksOf(word); marks != 0 {
			s.marked[h], s.sieve[h%wordHash(len(s.sieve))] = marks, true
		}
		if len(s.distinct)*4 > len(s.words)*3 {
			s.words = newWordSet(s.distinct, len(s.words)*2)
		}
	}
	if s.sieve[h%wordHash(len(s.sieve))] {
		s.builder.Word(s.marked[h])
	}
	return h
}

// close notes a definition when what follows a parenthesis is a body, an initializer list or a qualifier.
func (s *scanner) close(text []byte, i int) {
	if len(s.callees) == 0 {
		return
	}
	callee := s.callees[len(s.callees)-1]
	s.callees = s.callees[:len(s.callees)-1]
	for i < len(text) && (text[i] <= ' ' || token.CommentEnd(text, i) > i) {
		i = max(i+1, token.CommentEnd(text, i))
	}
	if callee == 0 || i+1 >= len(text) || controlHashes[callee] {
		return
	}
	if c := text[i]; c == '{' || c == '#' || c == ':' && text[i+1] != ':' || c == '-' && text[i+1] == '>' || token.IsWordByte(c) {
		s.defines = append(s.defines, callee)
	}
	if text[i] == '{' || bytes.HasPrefix(text[i:], []byte("const")) {
		s.builder.Function(s.marked[callee])
	}
}

var controlHashes = map[wordHash]bool{hashWord("if"): true, hashWord("for"): true, hashWord("while"): true, hashWord("switch"): true}
