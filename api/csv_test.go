package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

// formulaStart matches where a spreadsheet could start a cell with a formula, if it splits at these and at line ends.
func formulaStart(delimiters string) string { return `[` + delimiters + `\r\n][" ]*[-=+@]` }

func TestAUserIsNoFormulaWhereverASpreadsheetSplits(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9}`).is(201)
	for _, user := range []string{"x;=1+1;", `x; "@A1";`, "=1+1", "x;-1;+2"} {
		s.win(user, "a")
	}
	assert.NotRegexp(t, formulaStart(",;\t"), s.do("GET /v1/campaigns/a/coupons?format=csv", "").is(200).text)
}

func TestCodesComeBackFromTheirOwnExport(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	const create = `{"codes":"pool"}`
	s.do("PUT /v1/campaigns/a", create).is(201)
	s.do("PUT /v1/campaigns/a?namespace=copy", create).is(201)
	s.do("POST /v1/campaigns/a/codes?delimiter=none&verbatim=true", "code\nX1;=1+1\nX2;-B2\nX3;@C3\n").is(200)
	exported := s.do("GET /v1/campaigns/a/codes", "").is(200).text
	assert.NotRegexp(t, formulaStart(",;\t"), exported)
	s.do("POST /v1/campaigns/a/codes?namespace=copy", exported).is(200)
	assert.Contains(t, s.do("GET /v1/campaigns/a/codes?namespace=copy&format=jsonl", "").text, `"X1;=1+1"`)
	assert.Equal(t, exported, s.do("GET /v1/campaigns/a/codes?namespace=copy", "").text)
}

func TestAQuestionAboutAFileNamesItsParameter(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"codes":"pool"}`).is(201)
	const post, file = "POST /v1/campaigns/a/codes", "Gutschein,PIN\nQX71KD20,4821\n****4821,9911\n"
	for query, field := range map[string]string{"": "column", "?column=1": "header", "?column=Gutschein": "verbatim"} {
		assert.Equal(t, field, s.do(post+query, file).refused(400, "invalid").Field)
	}
	report := as[wire.CodeImport](s.do(post+"?column=Gutschein&skip_odd=true", file).is(200))
	assert.EqualValues(t, 1, report.Added)
	assert.Equal(t, []wire.SkippedLine{{Line: 3, Text: "****4821, 9911"}}, report.Skipped)
}

func TestAnImportsErrorRepeatsNoControlCharacter(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/sequences/s", "").is(201)
	const name = "a\x1b[2J\u202eb"
	for _, file := range []string{"id," + name + "," + name + "\nT1,x,y\n", "id," + name + "\nT1,done\n"} {
		problem := s.do("POST /v1/sequences/s/import", file).refused(400, "invalid")
		assert.Contains(t, problem.Detail, "[2J")
		assert.NotRegexp(t, `[\x1b\x{202e}]`, problem.Detail)
	}
}
