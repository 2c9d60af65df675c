package rules

import (
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

var _ = register(&Rule{
	ID:      "removed-api",
	Group:   API,
	Level:   finding.Warning,
	Summary: "The code uses an API that the toolkit has removed",
	What: "The code uses texture or surface references, `cudaThreadSynchronize`, a `cudaDeviceProp` field, the " +
		"old form of a call such as `cudaMemPrefetchAsync`, or another name that is gone from the toolkit that `--cuda-version` names.",
	Why:    "The code does not compile with that toolkit or a later one.",
	Remedy: "Use the replacement that the finding names.",
	Quiet: "The use is under an `#if` that leaves it out for that version, or the project defines the name " +
		"itself.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  fill<<<1, 256>>>(data);
  cudaThreadSynchronize();
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  fill<<<1, 256>>>(data);
  cudaDeviceSynchronize();
}
`,
})

var devicePropType = name.Of("cudaDeviceProp")

// RemovedNames reports the names in a file's active text that a toolkit no longer has. It needs no graph.
func RemovedNames(home index.Home, version cudaapi.Version) []finding.Finding {
	var findings []finding.Finding
	for _, piece := range home.Pieces {
		for i, t := range piece.Tokens {
			if t.Kind != token.Ident {
				continue
			}
			removal, ok := cudaapi.Removed(t.Text.String())
			if !ok || version.Number() < removal.Since.Number() || !usesRemoved(home.Unit, piece.Tokens, i, removal) {
				continue
			}
			what := "`" + removal.Name + "`"
			switch removal.Kind {
			case cudaapi.RemovedField:
				what = "`cudaDeviceProp::" + removal.Name + "`"
			case cudaapi.RemovedForm:
				what = "this form of " + what
			}
			at := source.Span{File: piece.File, Start: t.Start, End: t.End()}
			findings = append(findings, finding.Finding{
				Rule: "removed-api", Level: finding.Warning, Function: piece.FunctionAt(at),
				Message: what + " was removed in CUDA " + removal.Since.String(),
				At:      finding.Place{Span: at, Label: "does not compile with CUDA " + version.String()},
				Remedy:  "use " + removal.Replacement,
			})
		}
	}
	return findings
}

// usesRemoved tells the toolkit's name from one of the project's that is spelled alike.
func usesRemoved(unit *index.Unit, tokens []token.Token, i int, removal cudaapi.Removal) bool {
	kind := removal.Kind
	before, after := token.At(tokens, i-1).Kind, token.At(tokens, i+1)
	member := before == '.' || before == token.Arrow
	if kind == cudaapi.RemovedField {
		object := i - 2
		if token.At(tokens, object).Kind == ']' {
			for object >= 0 && tokens[object].Kind != '[' {
				object--
			}
			object--
		}
		return member && after.Kind != '(' && holdsProperties(unit, tokens[:max(0, object+1)])
	}
	if member || before == token.Scope && token.At(tokens, i-2).Kind == token.Ident ||
		slices.ContainsFunc(unit.Lookup(tokens[i].Text), func(d *index.Decl) bool {
			return d.Kind != skeleton.Prototype && (kind != cudaapi.RemovedType || d.Kind != skeleton.Variable)
		}) {
		return false
	}
	if kind == cudaapi.RemovedForm {
		return hasRemovedForm(tokens, i, removal)
	}
	// "texture" and "surface" are common words.
	return kind != cudaapi.RemovedType || after.Kind == '<' && token.AngleCloser(tokens, i+1) > 0 || strings.HasSuffix(tokens[i].Text.String(), "Reference") && after.Kind != '('
}

var (
	numberTypes   = name.SetOf("int", "int32_t", "CUdevice")
	deviceNumbers = name.SetOf("cudaCpuDeviceId", "CU_DEVICE_CPU")
)

// hasRemovedForm reports whether the name at i is called with arguments that only an old toolkit takes.
func hasRemovedForm(tokens []token.Token, i int, removal cudaapi.Removal) bool {
	if token.At(tokens, i+1).Kind != '(' {
		return false
	}
	end := token.Closer(tokens, i+1)
	if end < 0 || slices.ContainsFunc(tokens[i:end], func(t token.Token) bool { return t.Kind == token.Ellipsis }) {
		return false
	}
	args := token.SplitCommas(tokens[i+2 : end])
	if slices.Contains(removal.Counts, len(args)) {
		return true
	}
	if removal.NumberAt < 0 || removal.NumberAt >= len(args) || len(args[removal.NumberAt]) != 1 {
		return false
	}
	arg := args[removal.NumberAt][0]
	typeName, _ := latestType(tokens[:i], arg.Text)
	return arg.Kind == token.Number || deviceNumbers[arg.Text] || numberTypes[typeName]
}

// latestType returns the last word of the type in the latest declaration of a variable among tokens.
func latestType(tokens []token.Token, variable name.ID) (typeName name.ID, declared bool) {
	for i := len(tokens) - 1; i > 0; i-- {
		if tokens[i].Text != variable {
			continue
		}
		at := i - 1
		for k := token.At(tokens, at); k.Kind == '&' || k.Kind == '*' || k.Kind == '>' || k.Is("const"); k = token.At(tokens, at) {
			at--
		}
		if t := token.At(tokens, at); t.Text == devicePropType || at == i-1 && t.Kind == token.Ident && !t.Is("return") {
			return t.Text, true
		}
	}
	return 0, false
}

// holdsProperties reports whether the last of tokens names a cudaDeviceProp, by its latest declaration.
func holdsProperties(unit *index.Unit, tokens []token.Token) bool {
	object := token.At(tokens, len(tokens)-1)
	if object.Kind != token.Ident {
		return false
	}
	if typeName, declared := latestType(tokens[:len(tokens)-1], object.Text); declared {
		return typeName == devicePropType
	}
	return slices.ContainsFunc(unit.Lookup(object.Text), func(d *index.Decl) bool {
		return d.Kind == skeleton.Variable && slices.Contains(d.Mentions(), devicePropType)
	})
}
