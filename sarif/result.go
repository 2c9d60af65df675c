package sarif

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/cudalint/cudalint/analyzer/result"
)

const (
	// GitHub's own key, primaryLocationLineHash, is left for its upload action to fill in.
	fingerprintKey = "cudalint/v1"

	// GitHub keeps no more than this of one result.
	maxRelated   = 100
	maxFlowSteps = 1000
)

func newResult(f *result.Finding, descriptors []*sarif.ReportingDescriptor) *sarif.Result {
	related := f.Related[:min(len(f.Related), maxRelated)]
	r := &sarif.Result{
		RuleID:    &f.Rule,
		Level:     new(string(f.Level)),
		Message:   sarif.Message{Text: new(resultText(f, related))},
		Locations: []*sarif.Location{location(f.Location)},
		CodeFlows: codeFlows(f),
		Fixes:     fixes(f.Fix),
	}
	if i := slices.IndexFunc(descriptors, func(d *sarif.ReportingDescriptor) bool { return d.ID == f.Rule }); i >= 0 {
		r.RuleIndex = new(uint(i))
	}
	if f.Fingerprint != "" {
		r.PartialFingerprints = map[string]any{fingerprintKey: f.Fingerprint}
	}
	for i, at := range related {
		l := location(at)
		l.Id = new(uint(i + 1))
		r.RelatedLocations = append(r.RelatedLocations, l)
	}
	return r
}

// resultText links each related location, since GitHub shows no other.
func resultText(f *result.Finding, related []result.Location) string {
	lines := []string{sentence(f.Message)}
	for i, at := range related {
		lines = append(lines, fmt.Sprintf("See [%s](%d).", escapeText(cmp.Or(at.Label, "the related code")), i+1))
	}
	for _, note := range f.Notes {
		lines = append(lines, sentence(note))
	}
	if f.Remedy != "" {
		lines = append(lines, sentence("Remedy: "+f.Remedy))
	}
	return strings.Join(lines, "\n")
}

// textEscapes keeps source text from being read as a link or a placeholder.
var textEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func escapeText(text string) string { return textEscapes.Replace(text) }

func message(text string) *sarif.Message { return &sarif.Message{Text: new(escapeText(text))} }

func sentence(text string) string { return escapeText(capitalize(sentenceEnd(text))) }

func sentenceEnd(text string) string {
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func capitalize(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

func artifact(path string) *sarif.ArtifactLocation {
	// A colon in the first segment would make it a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
	if filepath.IsAbs(path) { // on Windows, a file on another drive or share has no relative path
		uri = fileURI(path)
	}
	return &sarif.ArtifactLocation{URI: &uri}
}

func fileURI(path string) string {
	host := ""
	if share, ok := strings.CutPrefix(path, "//"); ok {
		host, path, _ = strings.Cut(share, "/")
	}
	return (&url.URL{Scheme: "file", Host: host, Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

func region(at result.Location) *sarif.Region {
	return &sarif.Region{StartLine: &at.Start.Line, StartColumn: &at.Start.UTF16Column, EndLine: &at.End.Line, EndColumn: &at.End.UTF16Column}
}

func location(at result.Location) *sarif.Location {
	l := &sarif.Location{PhysicalLocation: &sarif.PhysicalLocation{ArtifactLocation: artifact(at.Path), Region: region(at)}}
	if at.Label != "" {
		l.Message = message(at.Label)
	}
	return l
}

func codeFlows(f *result.Finding) []*sarif.CodeFlow {
	if len(f.CallPath) == 0 {
		return nil
	}
	flow := &sarif.ThreadFlow{}
	for _, step := range f.CallPath[:min(len(f.CallPath), maxFlowSteps)] {
		flow.Locations = append(flow.Locations, &sarif.ThreadFlowLocation{Location: location(step)})
	}
	return []*sarif.CodeFlow{{ThreadFlows: []*sarif.ThreadFlow{flow}}}
}

func fixes(fix *result.Fix) []*sarif.Fix {
	if fix == nil || len(fix.Edits) == 0 {
		return nil
	}
	converted := &sarif.Fix{Description: message(fix.Title)}
	changes := map[string]*sarif.ArtifactChange{}
	for _, edit := range fix.Edits {
		change := changes[edit.Location.Path]
		if change == nil {
			change = &sarif.ArtifactChange{ArtifactLocation: *artifact(edit.Location.Path)}
			changes[edit.Location.Path] = change
			converted.ArtifactChanges = append(converted.ArtifactChanges, change)
		}
		change.Replacements = append(change.Replacements, &sarif.Replacement{
			DeletedRegion:   *region(edit.Location),
			InsertedContent: &sarif.ArtifactContent{Text: &edit.Text},
		})
	}
	return []*sarif.Fix{converted}
}
