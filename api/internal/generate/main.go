// Command generate writes inputs.gen.go, which lists what each route of openapi.yaml reads from a request.
// `make generate` runs it in the directory api.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const header = `// Code generated from openapi.yaml. DO NOT EDIT.

package api

// routeInputs has the inputs of each route, by its name.
var routeInputs = map[string]*inputs{
`

// document, operation and parameter are parts of openapi.yaml, as far as they are needed here.
type document struct {
	Paths map[string]struct {
		Shared   []parameter          `yaml:"parameters"`
		ByMethod map[string]operation `yaml:",inline"`
	} `yaml:"paths"`
	Components struct {
		Parameters map[string]parameter `yaml:"parameters"`
	} `yaml:"components"`
}

type operation struct {
	Parameters []parameter `yaml:"parameters"`
	Body       *struct{}   `yaml:"requestBody"`
}

type parameter struct {
	Ref    string `yaml:"$ref"`
	Name   string `yaml:"name"`
	In     string `yaml:"in"`
	Schema struct {
		Type string `yaml:"type"`
	} `yaml:"schema"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	text, err := os.ReadFile("openapi.yaml")
	if err != nil {
		return err
	}
	var spec document
	if err := yaml.Unmarshal(text, &spec); err != nil {
		return err
	}
	source, err := format.Source(spec.source())
	if err != nil {
		return err
	}
	return os.WriteFile("inputs.gen.go", source, 0o644)
}

func (d *document) source() []byte {
	asRouted := strings.NewReplacer("{", ":", "}", "")
	out := bytes.NewBufferString(header)
	for _, template := range slices.Sorted(maps.Keys(d.Paths)) {
		item := d.Paths[template]
		for _, method := range slices.Sorted(maps.Keys(item.ByMethod)) {
			op := item.ByMethod[method]
			op.Parameters = slices.Concat(item.Shared, op.Parameters)
			fmt.Fprintf(out, "%q: {\n", strings.ToUpper(method)+" "+asRouted.Replace(template))
			d.writeInputs(out, op)
			out.WriteString("},\n")
		}
	}
	out.WriteString("}\n")
	return out.Bytes()
}

// writeInputs writes the fields of an operation's inputs that are not zero.
func (d *document) writeInputs(out *bytes.Buffer, op operation) {
	var query, lists []string
	for _, p := range op.Parameters {
		if p.Ref != "" {
			p = d.Components.Parameters[path.Base(p.Ref)]
		}
		switch {
		case p.In == "query":
			query = append(query, strconv.Quote(p.Name))
			if p.Schema.Type == "array" {
				lists = append(lists, strconv.Quote(p.Name))
			}
		case p.In == "header" && p.Name == "If-Match":
			out.WriteString("takesIfMatch: true,\n")
		}
	}
	if op.Body != nil {
		out.WriteString("takesBody: true,\n")
	}
	if query != nil {
		fmt.Fprintf(out, "query: []string{%s},\n", strings.Join(query, ", "))
	}
	if lists != nil {
		fmt.Fprintf(out, "lists: []string{%s},\n", strings.Join(lists, ", "))
	}
}
