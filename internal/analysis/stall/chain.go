package stall

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// Chain is uploads, kernels and a download that need each other whole, and would overlap if they were cut into chunks.
type Chain struct {
	Uploads          []*graph.Op
	Kernel, Download *graph.Op
	Now, After       overlap.Micros
	Guesses          overlap.Guesses
}

// Chains returns the chains outside loops that chunks would make faster by a warning's worth.
func Chains(g *graph.Graph, model overlap.Model, heat *Heat) []*Chain {
	f := finder{Graph: g, model: model, heat: heat}
	var chains []*Chain
	for _, r := range f.stretches() {
		if s := f.survey(r); len(s.streams) == 1 && s.kernels && !s.hidden && !s.isCold() {
			chains = append(chains, s.chains()...)
		}
	}
	return chains
}

func (s *survey) chains() (found []*Chain) {
	chain := &Chain{}
	var kernels []*graph.Op
	for _, op := range s.work {
		asyncPageable := !op.Blocking && overlap.HostMemory(op) == graph.Pageable // pinning comes first
		upload := overlap.EngineOf(op) == overlap.Upload && s.sizeable(op) && !asyncPageable
		if repeated(op) || upload && len(kernels) > 0 {
			chain, kernels = &Chain{}, nil
		}
		switch {
		case repeated(op):
		case upload:
			chain.Uploads = append(chain.Uploads, op)
		case computes(op):
			kernels = append(kernels, op)
		case overlap.EngineOf(op) == overlap.Download && s.sizeable(op):
			if chain.Download = op; s.canBeCut(chain, kernels) && s.gainsByChunks(chain) {
				found = append(found, chain)
			}
			chain, kernels = &Chain{}, nil
		}
	}
	return found
}

func repeated(op *graph.Op) bool {
	for turn := op.Turn; turn != nil; turn = turn.Loop.Outer {
		if turn.Loop.Trips != 1 {
			return true
		}
	}
	return false
}

// canBeCut reports whether one function's bulk copies feed kernels that take the data element by element.
func (s *survey) canBeCut(chain *Chain, kernels []*graph.Op) bool {
	if len(chain.Uploads) == 0 || len(kernels) == 0 {
		return false
	}
	chain.Kernel = kernels[0]
	_, from := chain.Uploads[0].UserSite()
	if _, to := chain.Download.UserSite(); from != to {
		return false // no one function could cut it
	}
	for _, copied := range append(slices.Clone(chain.Uploads), chain.Download) {
		device := &copied.Accesses[count(copied == chain.Download)]
		used := false
		for _, kernel := range kernels {
			for _, a := range kernel.Accesses {
				if a.Buffer != device.Buffer {
					continue
				}
				alike := a.Shape == graph.Dense || a.Shape == graph.Sparse && a.Size.Known && a.Size.Term.Equal(copied.Bytes.Term)
				if used = true; kernel.Library || !alike || !a.Start.Equal(device.Start) {
					return false
				}
			}
		}
		if !used || !IsBulk(copied, kernels) {
			return false
		}
	}
	return true
}

func (s *survey) gainsByChunks(chain *Chain) bool {
	whole := region{ops: s.Ops[chain.Uploads[0].Index : chain.Download.Index+1]}
	pinned := map[*graph.Op]overlap.Change{chain.Download: overlap.Pin}
	for _, op := range chain.Uploads {
		pinned[op] = overlap.Pin
	}
	now := s.model.Try(s.Graph, whole.variant(nil))
	chain.Now, chain.After, chain.Guesses = now.Total, s.model.Try(s.Graph, whole.variant(pinned)).Chunked(), now.Guesses
	return chain.After <= chain.Now*(1-warningGain) && (len(now.Guesses.Sizes) > 0 || chain.Now-chain.After >= noticeable)
}
