package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Constant expressions, as far as template arguments and the lengths of arrays need them.

// unknownConstant stands for a value that is not understood, and may differ from any other.
var unknownConstant = constArg{symbol: name.Of("?")}

// longestSymbol bounds the spelling of a constant that is computed from unknown ones.
const longestSymbol = 64

func symbolic(parts ...string) constArg {
	text := strings.Join(parts, "")
	if len(text) > longestSymbol || strings.Contains(text, "?") {
		return unknownConstant
	}
	return constArg{symbol: name.Of(text)}
}

func (c constArg) String() string {
	if c.symbol != 0 {
		return c.symbol.String()
	}
	return strconv.FormatInt(c.value, 10)
}

func asConstant(arg argument) constArg {
	switch arg := arg.(type) {
	case constArg:
		return arg
	case *typ:
		if arg.is(unknownKind) && arg.name != 0 {
			return constArg{symbol: arg.name} // a name from a missing header
		}
	}
	return unknownConstant
}

func combineConstants(operator string, a, b constArg) constArg {
	known := func(c constArg, truth bool) bool { return c.symbol == 0 && c.value != 0 == truth }
	switch {
	case operator == "&&" && (known(a, false) || known(b, false)):
		return constArg{}
	case operator == "||" && (known(a, true) || known(b, true)), operator == "==" && a.symbol != 0 && a.symbol == b.symbol && a != unknownConstant:
		return constArg{value: 1}
	case a.symbol == 0 && b.symbol == 0:
		if n, ok := fold(operator, a.value, b.value); ok {
			return constArg{value: n}
		}
	}
	return symbolic("(", a.String(), operator, b.String(), ")")
}

// fold applies an operator, min or max to two numbers.
func fold(operator string, a, b int64) (int64, bool) {
	switch operator {
	case "min":
		return min(a, b), true
	case "max":
		return max(a, b), true
	case "&&":
		return int64(flag(a != 0 && b != 0)), true
	case "||":
		return int64(flag(a != 0 || b != 0)), true
	}
	return token.Fold(operator, a, b)
}

func (r *resolver) evaluate(in *scope, x ir.Expr) argument {
	number := func(x ir.Expr) constArg { return asConstant(r.evaluate(in, x)) }
	switch x := x.(type) {
	case *ir.Int:
		return constArg{value: x.Value}
	case *ir.Name:
		if named := r.constantNamed(in, x); named != nil {
			return named
		}
		return constArg{symbol: x.Name}
	case *ir.Unary:
		switch x.Op {
		case "!":
			return combineConstants("==", number(x.X), constArg{})
		case "-":
			return combineConstants("-", constArg{}, number(x.X))
		case "~":
			return combineConstants("-", constArg{value: -1}, number(x.X))
		}
		return r.evaluate(in, x.X)
	case *ir.Binary:
		return combineConstants(string(x.Op), number(x.X), number(x.Y))
	case *ir.Conditional:
		if when := number(x.Cond); when.symbol == 0 && when.value != 0 {
			return r.evaluate(in, x.Then)
		} else if when.symbol == 0 {
			return r.evaluate(in, x.Else)
		}
	case *ir.Cast:
		return r.evaluate(in, x.X)
	case *ir.Spread:
		return r.evaluate(in, x.X)
	case *ir.List:
		if len(x.Items) == 1 {
			return r.evaluate(in, x.Items[0])
		}
	case *ir.Sizeof:
		if t := r.resolveType(in, x.Type); t != nil && t.size > 0 {
			return constArg{value: t.size}
		} else if t != nil && t.name != 0 {
			return symbolic("sizeof ", t.name.String())
		}
	case *ir.Call:
		return r.evaluateCall(in, x)
	}
	return unknownConstant
}

// evaluateCall handles a conversion, min and max, and a function whose body is one return statement.
func (r *resolver) evaluateCall(in *scope, call *ir.Call) argument {
	n, ok := call.Func.(*ir.Name)
	if !ok {
		return unknownConstant
	}
	var args []argument
	for _, arg := range call.Args {
		args = append(args, r.evaluate(in, arg))
	}
	if word := n.Name.String(); (word == "min" || word == "max") && len(args) == 2 {
		return combineConstants(word, asConstant(args[0]), asConstant(args[1]))
	}
	found, owner := r.lookupName(in, n)
	if len(found) != 1 || found[0].Kind != skeleton.Function {
		if len(args) == 1 && r.lookupType(in, append(slices.Clip(n.Scope), n.Segment)) != nil {
			return args[0]
		}
		return unknownConstant
	}
	d, explicit := found[0], r.templateArgs(in, n.Args)
	key := keyOf(d, owner, slices.Concat(explicit, []argument{nil}, args))
	key.asValue = true
	return asConstant(r.once(key, func() argument {
		code, err := d.Code()
		if err != nil || len(code.Body.Stmts) != 1 || len(code.Params) != len(args) {
			return nil
		}
		result, ok := code.Body.Stmts[0].(*ir.Return)
		if !ok {
			return nil
		}
		body := scope{at: d, class: owner, bindings: r.bindTemplate(d, owner, explicit)}
		for i, param := range code.Params {
			body.bindings = append(body.bindings, templateBinding{param.Name, args[i]})
		}
		return r.evaluate(&body, result.X)
	}))
}

// constantNamed returns the constant or function that a name denotes, or nil if it is declared nowhere in sight.
func (r *resolver) constantNamed(in *scope, n *ir.Name) argument {
	if len(n.Scope) == 0 {
		if arg, ok := in.named(n.Name); ok && arg != nil {
			return arg
		}
	}
	word := n.Name.String()
	if value, ok := cudaapi.Constant(word); ok {
		return constArg{value: value}
	}
	found, owner := r.lookupName(in, n)
	if len(found) == 0 {
		if len(n.Scope) == 0 && strings.HasPrefix(word, "cu") && len(cudaapi.Lookup(word)) > 0 {
			return &function{name: n}
		}
		return r.trait(in, n)
	}
	switch d := found[len(found)-1]; d.Kind {
	case skeleton.Variable, skeleton.Enumerator:
		return r.constantOf(d, owner, r.templateArgs(in, n.Args))
	case skeleton.Function, skeleton.Prototype:
		return &function{candidates: found, args: r.templateArgs(in, n.Args), name: n}
	}
	return nil
}

// constantOf returns the value of an enumerator or a constant variable. args are those of a variable template.
func (r *resolver) constantOf(d index.Found, owner *typ, args []argument) constArg {
	key := keyOf(d, owner, args)
	key.asValue = true
	value := asConstant(r.once(key, func() argument {
		v := d.Variable()
		if v == nil || v.Init == nil || d.Kind == skeleton.Variable && !isConstant(v.Type) {
			return nil
		}
		stated := asConstant(r.evaluate(&scope{at: d, class: owner, bindings: r.bindTemplate(d, owner, args)}, v.Init))
		if d.Steps == 0 {
			return stated
		}
		return combineConstants("+", stated, constArg{value: d.Steps})
	}))
	if value == unknownConstant && key.owner == nil && len(args) == 0 {
		value.symbol = d.Name
	}
	if d.Kind == skeleton.Enumerator {
		value.enum = d.ClassName()
	}
	return value
}

// isConstant reports whether a variable of the type keeps its first value.
func isConstant(t *ir.Type) bool {
	for t != nil && t.Kind == ir.Array {
		t = t.Elem
	}
	return t != nil && t.Const
}

// traitKinds holds the kinds of type that each trait is true of.
var traitKinds = map[string][]typeKind{
	"is_floating_point": {floatKind}, "is_integral": {intKind, boolKind}, "is_arithmetic": {intKind, boolKind, floatKind},
	"is_pointer": {pointerKind, streamKind, eventKind}, "is_void": {voidKind}, "is_class": {classKind, containerKind},
}

// trait returns the value of a type trait such as is_same_v<A, B> or is_void<T>::value, or nil if the name is none.
func (r *resolver) trait(in *scope, n *ir.Name) argument {
	word, short := strings.CutSuffix(n.Name.String(), "_v")
	written := n.Args
	if !short {
		if word != "value" || len(n.Scope) == 0 {
			return nil
		}
		last := n.Scope[len(n.Scope)-1]
		word, written = last.Name.String(), last.Args
	}
	kinds := traitKinds[word]
	if kinds == nil && word != "is_same" {
		return nil
	}
	given := &typ{args: r.templateArgs(in, written)}
	switch t := given.typeArg(0); {
	case kinds == nil && len(given.args) == 2:
		return typesAreSame(t, given.typeArg(1))
	case kinds == nil || t == nil:
		return nil
	case t.kind == unknownKind:
		return symbolic(word, " ", t.name.String())
	default:
		return constArg{value: int64(flag(slices.Contains(kinds, t.kind)))}
	}
}

func typesAreSame(a, b *typ) constArg {
	switch {
	case sameType(a, b):
		return constArg{value: 1}
	case a == nil || b == nil:
		return unknownConstant
	case (a.kind != unknownKind || a.size > 0) && (b.kind != unknownKind || b.size > 0) && (a.kind != b.kind || a.size != b.size):
		return constArg{}
	}
	return symbolic("is_same ", a.name.String(), " ", b.name.String())
}
