// Generate writes the code that package schema declares. Run it from the root of the checkout.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

const notice = "Code generated from internal/schema. DO NOT EDIT."

func main() {
	if err := replaceFiles(); err != nil {
		log.Fatal(err)
	}
}

func replaceFiles() error {
	files, err := generate()
	if err != nil {
		return err
	}
	stale, _ := filepath.Glob("lua/*/gen/*.lua") // fails only on a malformed pattern
	for _, path := range stale {
		err = errors.Join(err, os.Remove(path))
	}
	for path, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	return err
}

// generate returns the content of every generated file, by path.
func generate() (map[string]string, error) {
	files := map[string]string{}
	var err error
	for _, program := range append([]schema.Program{schema.Core}, schema.Programs...) {
		folder := "lua/" + program.Kind + "/gen/"
		files[folder+"keys.lua"] = luaKeys(program)
		for _, layout := range program.Layouts {
			files[folder+layoutFile(layout)] = luaLayout(program.Kind, layout)
		}
		if program.Kind != schema.Core.Kind {
			files[folder+"steps.lua"] = luaSteps(program, "steps", program.Writes, schema.Core.Writes)
			files[folder+"reads.lua"] = luaSteps(program, "reads", program.Reads, schema.Core.Reads)
		}
		if slices.ContainsFunc(program.Writes, func(step schema.Step) bool { return step.Flat }) {
			files[folder+"flat.lua"] = luaFlat(program)
		}
		name := program.Kind + "script"
		if files["internal/script/"+name+"/script.gen.go"], err = goScript(name, program); err != nil {
			return nil, err
		}
	}
	files["lua/keys.gen.go"], err = goKeys()
	return files, errors.Join(err, addSettings(files))
}

var roleNames = map[schema.Role]string{schema.Record: "record", schema.View: "view", schema.Input: "input"}

func layoutFile(layout schema.Layout) string {
	return layout.Name + "_" + roleNames[layout.Role] + ".lua"
}

// source is a file that is being written.
type source struct{ strings.Builder }

func (s *source) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// wrapped writes items after first, joined by separator, in lines that stay short.
func (s *source) wrapped(first string, items []string, separator, last string) {
	const width = 110
	indent := first[:len(first)-len(strings.TrimLeft(first, " "))] + "  "
	line := first
	for i, item := range items {
		if i > 0 {
			line += separator
		}
		if len(line)+len(item) > width {
			s.line("%s", strings.TrimRight(line, " "))
			line = indent
		}
		line += item
	}
	s.line("%s", line+last)
}
