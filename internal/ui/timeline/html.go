package timeline

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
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
	page, err := template.New("page").Funcs(template.FuncMap{"pieces": pieces}).Parse(pageHTML)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Timeline *Timeline
		Axes     []axis
		Style    template.CSS
		Script   template.JS
	}{t, t.axes(), pageCSS, pageJS})
}

// piece is a part of a message: prose, or code from between backquotes.
type piece struct {
	Text string
	Code bool
}

func pieces(message string) []piece {
	var all []piece
	for i, text := range strings.Split(message, "`") {
		all = append(all, piece{text, i%2 == 1})
	}
	return all
}
