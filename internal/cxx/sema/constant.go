package sema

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

// UnknownConstant stands for a value that is not understood, and may differ from any other.
var UnknownConstant = Constant{Symbol: name.Of("?")}

// longestSymbol bounds the spelling of a constant that is computed from unknown ones.
const longestSymbol = 64

func symbolic(parts ...string) Constant {
	text := strings.Join(parts, "")
	if len(text) > longestSymbol || strings.Contains(text, "?") {
		return UnknownConstant
	}
	return Constant{Symbol: name.Of(text)}
}

func (c Constant) String() string {
	if c.Symbol != 0 {
		return c.Symbol.String()
	}
	return strconv.FormatInt(c.Value, 10)
}

func asConstant(arg Arg) Constant {
	switch arg := arg.(type) {
	case Constant:
		return arg
	case *Type:
		if arg.Is(Unknown) && arg.Name != 0 {
			return Constant{Symbol: arg.Name} // a name from a missing header
		}
	}
	return UnknownConstant
}

func combineConstants(operator string, a, b Constant) Constant {
	known := func(c Constant, truth bool) bool { return c.Symbol == 0 && c.Value != 0 == truth }
	switch {
	case operator == "&&" && (known(a, false) || known(b, false)):
		return Constant{}
	case operator == "||" && (known(a, true) || known(b, true)), operator == "==" && a.Symbol != 0 && a.Symbol == b.Symbol && a != UnknownConstant:
		return Constant{Value: 1}
	case a.Symbol == 0 && b.Symbol == 0:
		if n, ok := Fold(operator, a.Value, b.Value); ok {
			return Constant{Value: n}
		}
	}
	return symbolic("(", a.String(), operator, b.String(), ")")
}

// Fold applies an operator, min or max to two numbers.
func Fold(operator string, a, b int64) (int64, bool) {
	switch operator {
	case "min":
		return min(a, b), true
	case "max":
		return max(a, b), true
	case "&&":
		return int64(Flag(a != 0 && b != 0)), true
	case "||":
		return int64(Flag(a != 0 || b != 0)), true
	}
	return token.Fold(operator, a, b)
}

func (r *Resolver) evaluate(in *Scope, x ir.Expr) Arg {
	number := func(x ir.Expr) Constant { return asConstant(r.evaluate(in, x)) }
	switch x := x.(type) {
	case *ir.Int:
		return Constant{Value: x.Value}
	case *ir.Name:
		if named := r.constantNamed(in, x); named != nil {
			return named
		}
		return Constant{Symbol: x.Name}
	case *ir.Unary:
		switch x.Op {
		case "!":
			return combineConstants("==", number(x.X), Constant{})
		case "-":
			return combineConstants("-", Constant{}, number(x.X))
		case "~":
			return combineConstants("-", Constant{Value: -1}, number(x.X))
		}
		return r.evaluate(in, x.X)
	case *ir.Binary:
		return combineConstants(string(x.Op), number(x.X), number(x.Y))
	case *ir.Conditional:
		if when := number(x.Cond); when.Symbol == 0 && when.Value != 0 {
			return r.evaluate(in, x.Then)
		} else if when.Symbol == 0 {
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
		if t := r.ResolveType(in, x.Type); t != nil && t.Size > 0 {
			return Constant{Value: t.Size}
		} else if t != nil && t.Name != 0 {
			return symbolic("sizeof ", t.Name.String())
		}
	case *ir.Call:
		return r.evaluateCall(in, x)
	}
	return UnknownConstant
}

// evaluateCall handles a conversion, min and max, and a function whose body is one return statement.
func (r *Resolver) evaluateCall(in *Scope, call *ir.Call) Arg {
	n, ok := call.Func.(*ir.Name)
	if !ok {
		return UnknownConstant
	}
	var args []Arg
	for _, arg := range call.Args {
		args = append(args, r.evaluate(in, arg))
	}
	if word := n.Name.String(); (word == "min" || word == "max") && len(args) == 2 {
		return combineConstants(word, asConstant(args[0]), asConstant(args[1]))
	}
	found, owner := r.LookupName(in, n)
	if len(found) != 1 || found[0].Kind != skeleton.Function {
		if len(args) == 1 && r.LookupType(in, append(slices.Clip(n.Scope), n.Segment)) != nil {
			return args[0]
		}
		return UnknownConstant
	}
	d, explicit := found[0], r.TemplateArgs(in, n.Args)
	key := keyOf(d, owner, slices.Concat(explicit, []Arg{nil}, args))
	key.asValue = true
	return asConstant(r.once(key, func() Arg {
		r.shared.evaluated.Put(d.Decl, true)
		code, err := d.Code()
		if err != nil || len(code.Body.Stmts) != 1 || len(code.Params) != len(args) {
			return nil
		}
		result, ok := code.Body.Stmts[0].(*ir.Return)
		if !ok {
			return nil
		}
		body := Scope{At: d, ClassType: owner, Bindings: r.BindTemplate(d, owner, explicit)}
		for i, param := range code.Params {
			body.Bindings = append(body.Bindings, templateBinding{param.Name, args[i]})
		}
		return r.evaluate(&body, result.X)
	}))
}

// constantNamed returns the constant or function that a name denotes, or nil if it is declared nowhere in sight.
func (r *Resolver) constantNamed(in *Scope, n *ir.Name) Arg {
	if len(n.Scope) == 0 {
		if arg, ok := in.named(n.Name); ok && arg != nil {
			return arg
		}
	}
	word := n.Name.String()
	if value, ok := cudaapi.Constant(word); ok {
		return Constant{Value: value}
	}
	found, owner := r.LookupName(in, n)
	if len(found) == 0 {
		if len(n.Scope) == 0 && strings.HasPrefix(word, "cu") && len(cudaapi.Lookup(word)) > 0 {
			return &Function{Name: n}
		}
		return r.Trait(in, n)
	}
	switch d := found[len(found)-1]; d.Kind {
	case skeleton.Variable, skeleton.Enumerator:
		return r.ConstantOf(d, owner, r.TemplateArgs(in, n.Args))
	case skeleton.Function, skeleton.Prototype:
		return &Function{Candidates: found, Args: r.TemplateArgs(in, n.Args), Name: n}
	}
	return nil
}

// ConstantOf returns the value of an enumerator or a constant variable. args are those of a variable template.
func (r *Resolver) ConstantOf(d index.Found, owner *Type, args []Arg) Constant {
	key := keyOf(d, owner, args)
	key.asValue = true
	value := asConstant(r.once(key, func() Arg {
		v := d.Variable()
		if v == nil || v.Init == nil || d.Kind == skeleton.Variable && !IsConstant(v.Type) {
			return nil
		}
		stated := asConstant(r.evaluate(&Scope{At: d, ClassType: owner, Bindings: r.BindTemplate(d, owner, args)}, v.Init))
		if d.Steps == 0 {
			return stated
		}
		return combineConstants("+", stated, Constant{Value: d.Steps})
	}))
	if value == UnknownConstant && key.owner == nil && len(args) == 0 {
		value.Symbol = d.Name
	}
	if d.Kind == skeleton.Enumerator {
		value.Enum = d.ClassName()
	}
	return value
}

// IsConstant reports whether a variable of the type keeps its first value.
func IsConstant(t *ir.Type) bool {
	for t != nil && t.Kind == ir.Array {
		t = t.Elem
	}
	return t != nil && t.Const
}

// traitKinds holds the kinds of type that each trait is true of.
var traitKinds = map[string][]Kind{
	"is_floating_point": {Float}, "is_integral": {Int, Bool}, "is_arithmetic": {Int, Bool, Float},
	"is_pointer": {Pointer, Stream, Event}, "is_void": {Void}, "is_class": {ClassKind, ContainerKind},
}

// Trait returns the value of a type trait such as is_same_v<A, B> or is_void<T>::value, or nil if the name is none.
func (r *Resolver) Trait(in *Scope, n *ir.Name) Arg {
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
	given := &Type{Args: r.TemplateArgs(in, written)}
	switch t := given.TypeArg(0); {
	case kinds == nil && len(given.Args) == 2:
		return typesAreSame(t, given.TypeArg(1))
	case kinds == nil || t == nil:
		return nil
	case t.Kind == Unknown:
		return symbolic(word, " ", t.Name.String())
	default:
		return Constant{Value: int64(Flag(slices.Contains(kinds, t.Kind)))}
	}
}

func typesAreSame(a, b *Type) Constant {
	switch {
	case SameType(a, b) && len(a.Args) > 0 && sameness(a, b) == undecided:
		return UnknownConstant
	case SameType(a, b):
		return Constant{Value: int64(Flag(len(a.Args) == 0 || sameness(a, b) == same))}
	case a == nil || b == nil:
		return UnknownConstant
	case (a.Kind != Unknown || a.Size > 0) && (b.Kind != Unknown || b.Size > 0) && (a.Kind != b.Kind || a.Size != b.Size || a.Kind == ClassKind):
		return Constant{}
	}
	return symbolic("is_same ", a.Name.String(), " ", b.Name.String())
}
