package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// dump spells IR as Type(fields), without places and empty fields. Names, numbers and plain types stand bare.
func dump(tree any) string {
	v := reflect.ValueOf(tree)
	switch tree := tree.(type) {
	case nil, ir.Node:
		return ""
	case fmt.Stringer:
		return tree.String()
	case ir.Int:
		return fmt.Sprint(tree.Value)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		return dump(v.Elem().Interface())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return strings.Join(parts, " ")
	case reflect.Struct:
		for i := range v.NumField() {
			switch field, name := v.Field(i), v.Type().Field(i).Name; {
			case field.IsZero(), name == "Node", name == "File":
			case field.Kind() == reflect.Bool, field.Kind() == reflect.Uint8:
				parts = append(parts, strings.TrimSuffix(fmt.Sprint(name, "=", field), "=true"))
			case dump(field.Interface()) != "":
				parts = append(parts, dump(field.Interface()))
			}
		}
		if len(parts) == 1 && bare[v.Type().Name()] && !strings.HasPrefix(parts[0], "Kind=") {
			return parts[0]
		}
		return v.Type().Name() + "(" + strings.Join(parts, ", ") + ")"
	}
	return fmt.Sprint(tree)
}

var bare = map[string]bool{"Name": true, "Segment": true, "Type": true, "TemplateArg": true, "ExprStmt": true, "Declare": true}
