package timeline

import (
	"encoding/json"
	"io"
)

// WriteJSON writes the timeline's own fields.
func (t *Timeline) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(t)
}
