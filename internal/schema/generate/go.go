package main

import (
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

// goTypes gives each type's Go form, and the name of its formatter and reader in package codec.
var goTypes = map[schema.Type]struct{ name, codec string }{
	schema.Text:     {"string", "Text"},
	schema.Int:      {"int64", "Int"},
	schema.Bool:     {"bool", "Bool"},
	schema.Time:     {"time.Time", "Time"},
	schema.Duration: {"time.Duration", "Duration"},
	schema.List:     {"[]string", "List"},
}

func exported(name string) string {
	if name == "ttl" || name == "id" {
		return strings.ToUpper(name)
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func typeName(layout schema.Layout) string {
	return exported(layout.Name) + exported(roleNames[layout.Role])
}

func goKeys() (string, error) {
	var s source
	s.line("// %s\n\npackage lua\n", notice)
	s.line("// Format is the stored format that the programs know.\nconst Format = %d\n", schema.Format)
	for _, program := range schema.Programs {
		s.line("var %sKeys = %#v\n", program.Kind, slices.Concat(schema.Core.Keys[1:], program.Keys))
	}
	return formatGo(s.String())
}

func goScript(name string, program schema.Program) (string, error) {
	var body source
	declared := map[*schema.Group]bool{}
	for _, step := range slices.Concat(program.Writes, program.Reads) {
		if step.Group != nil && !declared[step.Group] {
			declared[step.Group] = true
			body.line("\n// %s holds arguments that several steps have.", groupType(step.Group))
			goStruct(&body, groupType(step.Group), step.Group.Args, nil)
		}
		folder := "reads"
		if slices.ContainsFunc(program.Writes, func(write schema.Step) bool { return write.Name == step.Name }) {
			folder = "steps"
		}
		goStep(&body, step, "lua/"+program.Kind+"/"+folder)
	}
	for _, layout := range program.Layouts {
		switch {
		case layout.Role == schema.Input:
			goInput(&body, layout)
		case layout.Role == schema.View || layout.PassedOn || isNested(program, layout):
			goReader(&body, program, layout)
		}
	}

	var file source
	file.line("// %s\n", notice)
	file.line("// Package %s builds the steps of lua/%s, and reads their replies.\npackage %[1]s\n", name, program.Kind)
	file.line("import (")
	if strings.Contains(body.String(), "time.") {
		file.line("\"time\"\n")
	}
	file.line("\"github.com/firstcome-go/firstcome/internal/codec\"\n)")
	return formatGo(file.String() + body.String())
}

func formatGo(text string) (string, error) {
	formatted, err := format.Source([]byte(text))
	return string(formatted), err
}

// nestedLayout returns what a nested field holds. A view is preferred to a record of the same name.
func nestedLayout(program schema.Program, field schema.Field) (found schema.Layout) {
	for _, layout := range program.Layouts {
		if layout.Name == field.Layout && found.Role != schema.View {
			found = layout
		}
	}
	return found
}

func isNested(program schema.Program, record schema.Layout) bool {
	for _, layout := range program.Layouts {
		last := layout.Fields[len(layout.Fields)-1]
		if last.Layout == record.Name && nestedLayout(program, last).Role == record.Role {
			return true
		}
	}
	return false
}

func groupType(group *schema.Group) string { return exported(group.Name) + "Args" }

func goStruct(s *source, name string, fields []schema.Field, group *schema.Group) {
	s.line("type %s struct {", name)
	for _, field := range fields {
		pointer := ""
		if field.Nullable {
			pointer = "*"
		}
		s.line("%s %s%s", exported(field.Name), pointer, goTypes[field.Type].name)
	}
	if group != nil {
		s.line("%s %s", exported(group.Name), groupType(group))
	}
	s.line("}\n")
}

func goTexts(s *source, owner string, fields []schema.Field) {
	for _, field := range fields {
		value := owner + "." + exported(field.Name)
		switch {
		case field.Nullable && field.Type == schema.Text:
			value = fmt.Sprintf("codec.NullableText(%s)", value)
		case field.Nullable:
			value = fmt.Sprintf("codec.Nullable(%s, codec.%s)", value, goTypes[field.Type].codec)
		case field.Type != schema.Text:
			value = fmt.Sprintf("codec.%s(%s)", goTypes[field.Type].codec, value)
		}
		s.line("%s,", value)
	}
}

func goStep(s *source, step schema.Step, folder string) {
	name := exported(step.Name)
	s.line("\n// %s holds the arguments of %s/%s.lua.", name, folder, step.Name)
	goStruct(s, name, step.Args, step.Group)
	s.line("// Step encodes the call.\nfunc (v %s) Step() codec.Step {\nreturn codec.Step{\nName: %q,", name, step.Name)
	if step.WholeBatch() {
		s.line("Weight: codec.BatchWeight,")
	} else if step.Weight > 0 {
		s.line("Weight: %d,", step.Weight)
	}
	if step.Shared > 0 {
		s.line("Shared: %d,", step.Shared)
	}
	if step.Urgent {
		s.line("Urgent: true,")
	}
	if step.Renews {
		s.line("Renews: true,")
	}
	s.line("Args: []string{")
	goTexts(s, "v", step.Args)
	if step.Group != nil {
		goTexts(s, "v."+exported(step.Group.Name), step.Group.Args)
	}
	s.line("},\n}\n}")
}

func goInput(s *source, layout schema.Layout) {
	name := typeName(layout)
	s.line("\n// %s is %s.", name, layout.Doc)
	goStruct(s, name, layout.Fields, nil)
	s.line("// Fields returns the text of each field.\nfunc (v %s) Fields() []string {\nreturn []string{", name)
	goTexts(s, "v", layout.Fields)
	s.line("}\n}")
}

func goReader(s *source, program schema.Program, layout schema.Layout) {
	name := typeName(layout)
	var members, reads source
	for _, field := range slices.Concat(layout.Fields, layout.Later) {
		kind, read := goTypes[field.Type].name, "f."+goTypes[field.Type].codec+"()"
		if field.Type == schema.Nested && field.Layout == "" {
			kind, read = "codec.Fields", "f"
		} else if field.Type == schema.Nested {
			kind = typeName(nestedLayout(program, field))
			read = "Read" + kind + "(f)"
		}
		members.line("%s %s", exported(field.Name), kind)
		reads.line("v.%s = %s", exported(field.Name), read)
	}
	s.line("\n// %s is %s.\ntype %[1]s struct {\n%[3]s}\n", name, layout.Doc, members.String())
	s.line("// Read%s reads a %[1]s.\nfunc Read%[1]s(f codec.Fields) (v %[1]s) {\n%sreturn v\n}", name, reads.String())
}
