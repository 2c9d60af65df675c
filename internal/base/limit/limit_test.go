package limit

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestDocsStateEachLimit(t *testing.T) {
	page, err := os.ReadFile("../../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	for what, limit := range map[string]int{
		"bytes in a file": FileBytes, "nested brackets": Nesting, "tokens in a statement": StatementTokens, "tokens from one macro": MacroTokens,
		"tokens in one translation unit": UnitTokens, "nested includes": IncludeDepth, "includes in one translation unit": Includes,
		"nested calls": CallDepth, "nested expressions and statements": Descent, "analysis steps": Steps,
	} {
		if row := fmt.Sprintf("| %s | %d |", what, limit); !strings.Contains(strings.ReplaceAll(string(page), ",", ""), row) {
			t.Errorf("docs/performance.md lacks the row %s", row)
		}
	}
}
