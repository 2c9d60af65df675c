package heap

import (
	"maps"
	"reflect"
)

// Equal reports whether two shapes say the same.
func (s *Shape) Equal(t *Shape) bool {
	if s == nil || t == nil || s == AnyShape || t == AnyShape {
		return s == t
	}
	a, b := *s, *t
	a.Elem, a.Fields, b.Elem, b.Fields = nil, nil, nil, nil
	return a.made == b.made && reflect.DeepEqual(a, b) && s.Elem.Equal(t.Elem) && maps.EqualFunc(s.Fields, t.Fields, (*Shape).Equal)
}
