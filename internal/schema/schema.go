// Package schema declares, once for Lua and Go, every record that the scripts store, every
// view that they reply with and every step that they run. `make generate` turns the
// declarations into the codecs in lua/*/gen and the builders and readers in internal/script.
//
// A layout is its fields in order, joined by the field separator. A record has exactly the fields
// that it declares: one with more or fewer is damaged, and reading it raises an error.
package schema

import "slices"

// Format is the one stored format that the scripts know. internal/migrate converts earlier ones.
const Format = 3

// Programs lists the three programs. Each also has the steps and records of [Core].
var Programs = []Program{coupon, lock, ticket}

// Program is what one kind of scope stores and does.
type Program struct {
	// Kind names the program's folder under lua, and starts the hash tag of its scopes.
	Kind string
	// Keys follow those of [Core].
	Keys          []string
	Layouts       []Layout
	Writes, Reads []Step
}

// Role says who writes a layout and who reads it.
type Role int

// The roles.
const (
	// Record is stored. Lua writes and reads it.
	Record Role = iota
	// View is a reply, a message or an event. Lua writes it and Go reads it.
	View
	// Input is an item within a step's argument. Go writes it and Lua reads it.
	Input
)

// Layout is a list of fields that is stored or sent as one text.
type Layout struct {
	Name, Doc string
	Role      Role
	Fields    []Field
	// Optional is how many of a record's last fields may be absent all the same.
	Optional int
	// Later are a record's further fields. To save memory, they are left out while all of them are zero.
	// A [Nested] one must be the only one. In Lua it is the other record's table, or nil.
	Later []Field
	// PassedOn marks a record that Go reads too, as a reply lists too many of them to decode each.
	PassedOn bool
	// From names the table from which a view's encoder reads the fields that are not [Field.Given].
	// Without it, every field is a parameter.
	From string
	// Prefix is constant text before a view's first field.
	Prefix string
	Forms  []Form
	// Flat adds the layout to the program's flat module, for a shortcut that works on the fields' text.
	Flat bool
}

// Form is a further encoder, which takes these fields as parameters. It leaves
// the fields between them empty, and those after them absent.
type Form struct {
	Name   string
	Fields []string
}

// Step is a write or a read. It starts in the Lua module of its name, whose header explains its arguments.
type Step struct {
	Name string
	Args []Field
	// Group, if set, has further arguments. Go gives them a type of their own, which steps can share.
	Group *Group
	// Weight, Shared, Urgent and Renews are those of codec.Step.
	Weight, Shared int
	Urgent, Renews bool
	// Flat adds the length of a call to the flat module. See [Layout.Flat].
	Flat bool
}

// Group is arguments that several steps have.
type Group struct {
	Name string
	Args []Field
}

// AllArgs returns a step's arguments, with those of its group.
func (s Step) AllArgs() []Field {
	if s.Group == nil {
		return s.Args
	}
	return slices.Concat(s.Args, s.Group.Args)
}

// Type is how a field is written, and what it becomes in each language.
type Type int

// The types. In Lua, times and durations are numbers of milliseconds, and a list is a table of strings.
const (
	Text Type = iota
	Int
	Bool
	Time
	Duration
	List
	// Nested is another layout's whole text. It can only come last.
	Nested
)

// Field is one value of a layout, or one argument of a step.
type Field struct {
	Name string
	Type Type
	// Layout names what a [Nested] field holds.
	Layout string
	// Verbatim has Lua keep the field as text. That saves converting a value that it only passes on.
	Verbatim bool
	// Large has Lua find the field's end with a plain search, which is quicker than a pattern.
	Large bool
	// Given makes a view's field a parameter of its encoder. See [Layout.From].
	Given bool
	// Nullable makes a step's argument a pointer in Go, and perhaps nil in Lua.
	Nullable bool
}

func text(name string) Field     { return Field{Name: name, Type: Text} }
func integer(name string) Field  { return Field{Name: name, Type: Int} }
func flag(name string) Field     { return Field{Name: name, Type: Bool} }
func instant(name string) Field  { return Field{Name: name, Type: Time} }
func duration(name string) Field { return Field{Name: name, Type: Duration} }
func list(name string) Field     { return Field{Name: name, Type: List} }

func nested(name, layout string) Field { return Field{Name: name, Type: Nested, Layout: layout} }

func (f Field) verbatim() Field {
	f.Verbatim = true
	return f
}

func (f Field) large() Field {
	f.Large = true
	return f
}

func (f Field) given() Field {
	f.Given = true
	return f
}

func (f Field) nullable() Field {
	f.Nullable = true
	return f
}
