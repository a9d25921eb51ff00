package codec

import "slices"

// The ways in which a run carries one argument of its steps. lua/core/batch/columns.lua reads them.
const (
	once   = 'o' // they all agree, so it is one word
	column = 'c' // a word for each step
)

// RunsWith reports whether two neighbouring steps can be in one run.
func (s *Step) RunsWith(other *Step) bool {
	return s.Shared > 0 && s.Name == other.Name && slices.Equal(s.Args[:s.Shared], other.Args[:s.Shared])
}

// EncodeRun gives add the words of a run: "*", the step's name, the count, a letter
// for each argument that says how it is carried, and then the arguments.
func EncodeRun(steps []*Step, add func(word *string)) {
	first := steps[0]
	shape := make([]byte, len(first.Args))
	for i := range first.Args {
		shape[i] = once
		if slices.ContainsFunc(steps, func(s *Step) bool { return s.Args[i] != first.Args[i] }) {
			shape[i] = column
		}
	}
	add(new("*"))
	add(&first.Name)
	add(new(Int(len(steps))))
	add(new(string(shape)))
	for i := range first.Args {
		if shape[i] == once {
			add(&first.Args[i])
			continue
		}
		for _, s := range steps {
			add(&s.Args[i])
		}
	}
}
