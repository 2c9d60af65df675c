package sarif

import (
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/ui/rulepage"
	"github.com/cudalint/cudalint/rules"
)

var problemSeverities = map[finding.Level]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "recommendation"}

var categories = map[rules.Group]string{
	rules.Sync: "correctness", rules.SixtyKB: "correctness", rules.API: "correctness",
	rules.Pageable: "performance", rules.Overlap: "performance",
}

func ruleDescriptors() []*sarif.ReportingDescriptor {
	var descriptors []*sarif.ReportingDescriptor
	for _, r := range rules.All() {
		precision := "medium"
		if r.Level == finding.Error {
			precision = "high"
		}
		descriptors = append(descriptors, &sarif.ReportingDescriptor{
			ID:                   r.ID,
			Name:                 new(pascalCase(r.ID)),
			ShortDescription:     &sarif.MultiformatMessageString{Text: &r.Summary},
			FullDescription:      &sarif.MultiformatMessageString{Text: &r.What},
			Help:                 &sarif.MultiformatMessageString{Text: new(rulepage.Text(r)), Markdown: new(rulepage.Markdown(r))},
			HelpURI:              new(rulepage.URL(r)),
			DefaultConfiguration: &sarif.ReportingConfiguration{Level: r.Level.String()},
			Properties: sarif.Properties{
				"precision":        precision,
				"problem.severity": problemSeverities[r.Level],
				"tags":             []string{"cuda", categories[r.Group], string(r.Group)},
			},
		})
	}
	return descriptors
}

func pascalCase(id string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(id, "-") {
		name.WriteString(capitalize(word))
	}
	return name.String()
}
