package summary

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
)

// String writes a summary for people to read: what it assumes and asks, its operations in order, then its stores and result.
func (s *Summary) String() string {
	var text strings.Builder
	line := func(parts ...string) {
		text.WriteString("  " + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ") + "\n")
	}
	text.WriteString(s.title + wordIf(s.Abridged, " (abridged)") + "\n")
	for asked := s; asked.asker != nil; asked = asked.asker {
		for _, given := range asked.answers {
			line("given", asked.asker.answerText(given))
		}
	}
	for _, q := range s.questions {
		line("asks", s.questionText(q))
	}
	for _, e := range s.effects {
		var uses []string
		for i, access := range e.op.Accesses {
			uses = append(uses, modeText(access.Mode)+" "+s.offsetText(s.cellText(e.buffers[i]), access.Start))
		}
		line(wordIf(e.op.Assumed, "may"), cmp.Or(e.op.Name, "host code"), strings.Join(uses, ", "), s.labelled("in", e.stream), s.labelled("on", e.event), s.whenText(e.op.When))
	}
	for _, change := range s.stores {
		line("stores", s.cellText(change.cell), s.labelled("=", change.value), wordIf(change.forgets || change.blurs, "(numbers lost)"), wordIf(change.escapes, "(all lost)"))
	}
	if s.outcome.Result != nil || s.outcome.Reached != cond.True {
		line("returns", s.labelled("", s.outcome.Result), s.whenText(s.outcome.Reached))
	}
	return text.String()
}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

func modeText(mode graph.Mode) string {
	switch {
	case mode.Changes():
		return "writes"
	case mode&graph.Read != 0:
		return "reads"
	}
	return "uses"
}

var topicWords = map[heap.Topic]string{
	heap.AskNumber: "value", heap.AskCallee: "target", heap.AskHandle: "settings", heap.AskIdentity: "identity", heap.AskExposed: "pending work",
	heap.AskMemory: "memory", heap.AskContents: "contents", heap.AskReach: "pending work behind", heap.AskHandles: "streams", heap.AskClass: "class",
	heap.AskClock: "clock",
}

func (s *Summary) questionText(q question) string {
	if q.cell != nil {
		return topicWords[q.topic] + " of " + s.cellText(q.cell)
	}
	return topicWords[q.topic] + " of " + s.symbolText(q.symbol)
}

func (s *Summary) answerText(given answer) string {
	if given.question == aboutGlobal {
		return "a buffer in " + given.global.String()
	}
	q := s.questions[given.question]
	switch text := s.questionText(q); {
	case q.topic == heap.AskNumber:
		return text + " = " + strconv.FormatInt(given.number, 10)
	case given.callee != nil:
		return text + " = " + given.callee.Name.Name.String()
	case given.class != nil:
		return text + " = " + given.class.Name.String()
	case given.memory != graph.UnknownMemory:
		return text + " = " + given.memory.String()
	default:
		return text
	}
}

func (s *Summary) cellText(c *cell) string {
	switch c.kind {
	case pointee:
		return "*" + s.symbolText(c.symbol)
	case handleStream:
		return "stream of " + s.symbolText(c.symbol)
	case storage:
		return "elements of " + s.cellText(c.parent)
	case field:
		if c.parent.kind == input && c.parent.position == interp.This {
			return "this->" + c.label.String()
		} else if c.parent.kind == pointee {
			return s.symbolText(c.parent.symbol) + "->" + c.label.String()
		}
		return s.cellText(c.parent) + "." + c.label.String()
	case element:
		return s.offsetText(s.cellText(c.parent), c.offset)
	case made:
		return strings.TrimSpace("new " + c.own.traits.Memory.String() + " " + c.label.String())
	}
	return c.label.String()
}

func (s *Summary) offsetText(start string, offset linear.Term) string {
	if offset.IsZero() {
		return start
	}
	return "(" + start + " + " + s.termText(offset) + ")"
}

func (s *Summary) symbolText(number linear.Symbol) string {
	switch x := &s.symbols[number]; {
	case x.heldBy != nil:
		return s.cellText(x.heldBy)
	case x.made == nil:
	case x.made.address != nil:
		return "&" + s.cellText(x.made.address)
	case x.made.factors != nil:
		var factors []string
		for _, factor := range x.made.factors {
			factors = append(factors, s.symbolText(factor))
		}
		return strings.Join(factors, "*")
	case x.made.name != 0:
		return x.made.name.String()
	case x.made.operator != "":
		return "(" + s.termText(x.made.left) + " " + x.made.operator + " " + s.termText(x.made.right) + ")"
	}
	return "?" + strconv.Itoa(int(number))
}

func (s *Summary) termText(t linear.Term) string {
	var parts []string
	for _, part := range t.Parts {
		parts = append(parts, wordIf(part.Times != 1, strconv.FormatInt(part.Times, 10)+"*")+s.symbolText(part.Symbol))
	}
	if t.Const != 0 || len(parts) == 0 {
		parts = append(parts, strconv.FormatInt(t.Const, 10))
	}
	return strings.Join(parts, " + ")
}

func (s *Summary) whenText(c cond.Cond) string {
	return wordIf(c != cond.True, "if "+s.conditionText(c, 0))
}

func (s *Summary) conditionText(c cond.Cond, depth int) string {
	const deepest = 4
	if c == cond.True || c == cond.False || depth > deepest {
		return cmp.Or(wordIf(c == cond.True, "true"), wordIf(c == cond.False, "false"), "...")
	}
	t, i := s.test(c &^ 1)
	yes, no := t.yes^c&1, t.no^c&1
	atom := func(holds bool) string {
		said := t
		if t.atom != cond.True {
			said, i = s.test(t.atom)
		}
		if !said.notPositive.Known {
			return wordIf(!holds, "not ") + "c" + strconv.Itoa(i)
		}
		compared := said.notPositive.Term
		return s.termText(compared.Plus(-compared.Const)) + cmp.Or(wordIf(holds, " <= "), " > ") + strconv.FormatInt(-compared.Const, 10)
	}
	var arms []string
	for _, arm := range []struct {
		holds bool
		rest  cond.Cond
	}{{true, yes}, {false, no}} {
		if arm.rest != cond.False {
			arms = append(arms, atom(arm.holds)+wordIf(arm.rest != cond.True, " and "+s.conditionText(arm.rest, depth+1)))
		}
	}
	if len(arms) == 1 {
		return arms[0]
	}
	return "(" + strings.Join(arms, " or ") + ")"
}

func (s *Summary) labelled(label string, v heap.Value) string {
	if v == nil {
		return ""
	}
	return strings.TrimSpace(label + " " + s.valueText(v))
}

func (s *Summary) valueText(v heap.Value) string {
	switch v := v.(type) {
	case heap.Integer:
		return s.termText(v.Term)
	case address:
		return strings.TrimPrefix(wordIf(!v.isPlace, "&")+s.offsetText(s.cellText(v.cell), v.offset), "&*")
	case *choice:
		return "(" + s.valueText(v.yes) + " " + s.whenText(v.when) + ", else " + s.valueText(v.no) + ")"
	case heap.Stream:
		return wordIf(v.Fresh, "new ") + v.String()
	case heap.Event:
		return wordIf(v.Made.Valid(), "new ") + v.String()
	case nil:
		return "nothing"
	}
	return "an object"
}
