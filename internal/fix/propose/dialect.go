package propose

import (
	"regexp"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
)

// dialect is how a file names the runtime: as CUDA does, as HIP does, or by macros of its own that stand for either.
type dialect struct{ prefix string }

var (
	cudaDialect = dialect{"cuda"}
	hipDialect  = dialect{"hip"}

	runtimeCall = regexp.MustCompile(`^(?:cuda|hip)([A-Z]\w*)$`)
	runtimeWord = regexp.MustCompile(`\bcuda[A-Z]\w*\(?`)
	leadingWord = regexp.MustCompile(`^\w+`)
)

// dialectOf reads a file's dialect off the calls in it. One call by CUDA's own name shows that no other build has the file.
func (p *proposer) dialectOf(file *source.File) dialect {
	d, known := p.dialects[file]
	if known {
		return d
	}
	text := p.texts.open(file)
	if d = cudaDialect; strings.HasSuffix(file.Path, ".hip") || text.Mentions("hipStream_t") && !text.Mentions("cudaStream_t") {
		d = hipDialect
	}
	for _, op := range p.Ops {
		name := runtimeCall.FindStringSubmatch(op.Name)
		if name == nil || op.Call == nil || op.Site.File != file {
			continue
		}
		if prefix, found := strings.CutSuffix(leadingWord.FindString(op.Site.Text()), name[1]); found && prefix != "" {
			if d = (dialect{prefix}); d == cudaDialect {
				break
			}
		}
	}
	p.dialects[file] = d
	return d
}

// inDialect gives a fix its file's names. That a project has a macro for a call is checked by the analysis of the
// edited text; one for a type or a constant must be in use in the file, or the fix cannot be written.
func (p *proposer) inDialect(fix finding.Fix) (_ finding.Fix, writable bool) {
	if len(fix.Edits) == 0 {
		return fix, false
	}
	file := fix.Edits[0].Span.File
	d := p.dialectOf(file)
	if d == cudaDialect {
		return fix, true
	}
	writable = true
	translate := func(word string) string {
		name, isCall := strings.CutSuffix(word, "(")
		if d == hipDialect || cudaapi.InHIP(name) == name {
			return cudaapi.InHIP(word)
		}
		own := d.prefix + strings.TrimPrefix(word, cudaDialect.prefix)
		writable = writable && (isCall || p.texts.open(file).Mentions(own))
		return own
	}
	for i := range fix.Edits {
		fix.Edits[i].Text = runtimeWord.ReplaceAllStringFunc(fix.Edits[i].Text, translate)
	}
	editsWritable := writable
	fix.Title = runtimeWord.ReplaceAllStringFunc(fix.Title, translate)
	return fix, editsWritable
}
