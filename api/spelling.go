package api

import (
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// parameterList is a list of OpenAPI parameters, as far as their names go.
type parameterList []parameter

type parameter struct {
	Ref  string `yaml:"$ref"`
	Name string `yaml:"name"`
	In   string `yaml:"in"`
}

type operation struct {
	Parameters parameterList `yaml:"parameters"`
}

// queryParameters gives those of each route, by its name, as openapi.yaml lists them.
var queryParameters = sync.OnceValue(func() map[string][]string {
	var document struct {
		Paths map[string]struct {
			Shared   parameterList        `yaml:"parameters"`
			ByMethod map[string]operation `yaml:",inline"`
		} `yaml:"paths"`
		Components struct {
			Parameters map[string]parameter `yaml:"parameters"`
		} `yaml:"components"`
	}
	if err := yaml.Unmarshal(openAPI, &document); err != nil {
		panic(err)
	}
	asRouted := strings.NewReplacer("{", ":", "}", "")
	byRoute := map[string][]string{}
	for template, item := range document.Paths {
		for method, op := range item.ByMethod {
			name := strings.ToUpper(method) + " " + asRouted.Replace(template)
			for _, p := range slices.Concat(item.Shared, op.Parameters) {
				if p.Ref != "" {
					p = document.Components.Parameters[path.Base(p.Ref)]
				}
				if p.In == "query" {
					byRoute[name] = append(byRoute[name], p.Name)
				}
			}
		}
	}
	return byRoute
})

// checkSpelling refuses what looks like a slip for a parameter that is missing, as ?namspace= would
// otherwise act on the default namespace. Any other unknown parameter is ignored, so that caches can add theirs.
func (r *request) checkSpelling(known []string) error {
	r.queries("")
	for given := range r.values {
		if slices.Contains(known, given) {
			continue
		}
		for _, name := range known {
			if r.values[name] == nil && isSlipFor(given, name) {
				return fault.Field(strings.ToValidUTF8(given, "?"),
					"is not a parameter of this route; did you mean %s?", name)
			}
		}
	}
	return nil
}

// isSlipFor allows a longer name more mistakes, as fewer other words are near it.
func isSlipFor(given, name string) bool {
	const lettersPerMistake = 4
	given = strings.ToLower(strings.TrimSpace(strings.TrimSuffix(given, "[]")))
	given = strings.TrimPrefix(strings.TrimPrefix(given, "amp;"), "?") // from a URL that was escaped or joined twice
	return isWithin(given, name, len(name)/lettersPerMistake) || given == "status" && name == "state"
}

// isWithin reports whether so many letters added, dropped, changed or swapped make one text the other.
func isWithin(a, b string, mistakes int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || mistakes == 0 {
		return max(len(a), len(b)) <= mistakes
	}
	left := mistakes - 1
	isSwap := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isWithin(a[1:], b, left) || isWithin(a, b[1:], left) || isWithin(a[1:], b[1:], left) ||
		isSwap && isWithin(a[2:], b[2:], left)
}
