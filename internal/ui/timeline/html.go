package timeline

import (
	_ "embed"
	"html/template"
	"io"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS template.CSS
	//go:embed page/page.js
	pageJS template.JS
)

// WriteHTML writes one page that needs no other file and no network.
func (t *Timeline) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageHTML)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Timeline *Timeline
		Axis     axis
		Style    template.CSS
		Script   template.JS
	}{t, t.axis(), pageCSS, pageJS})
}
