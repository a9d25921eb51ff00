package api

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/textfile"
)

const (
	minKeyBytes = 16
	maxKeyBytes = 1024
)

func checkKey(key string) error {
	key = strings.TrimSpace(key)
	if len(key) < minKeyBytes || len(key) > maxKeyBytes || strings.ContainsFunc(key, unicode.IsControl) {
		return fmt.Errorf("must be %d to %d bytes on one line", minKeyBytes, maxKeyBytes)
	}
	return nil
}

// credentialSum stands in for a credential. The time that a lookup by it takes says nothing about any key.
type credentialSum [sha256.Size]byte

func sumOf(credential string) credentialSum { return sha256.Sum256([]byte(credential)) }

type keyTable map[credentialSum]caller

// newKeyring returns a function that gives the keys as they now are.
func newKeyring(config *Config) (func() keyTable, error) {
	fixed := keyTable{}
	for r, keys := range map[role][]string{admin: config.AdminKeys, service: config.ServiceKeys} {
		for _, key := range keys {
			fixed[sumOf(strings.TrimSpace(key))] = caller{role: r, name: roleNames[r]}
		}
	}
	if config.KeysFile == "" {
		return func() keyTable { return fixed }, nil
	}
	file := &keysFile{path: config.KeysFile, fixed: fixed, secrets: config.JWTSecrets}
	followed, err := textfile.Follow(file.load, func(err error) {
		config.Logger.Error("the keys file cannot be used, so the keys stay as they were", "cause", err.Error())
	})
	if err != nil {
		return nil, fault.Field("keys-file", "cannot be used: %v", err)
	}
	return followed.Get, nil
}

// keysFile reads named keys. Its errors give a line and never quote one, as a secret could be anywhere in it.
type keysFile struct {
	path    string
	fixed   keyTable
	secrets []string

	text  []byte   // when it was last good
	table keyTable // what that text and the fixed keys make
}

type keyEntry struct {
	Name       string   `json:"name"`
	Role       string   `json:"role"`
	Key        string   `json:"key"`
	Namespaces nameList `json:"namespaces"`
	Sequences  nameList `json:"sequences"`
}

// nameList tells an absent list from a null or empty one, which must not leave a key unconfined.
type nameList struct {
	given bool
	names []string
}

func (l *nameList) UnmarshalJSON(text []byte) error {
	l.given = true
	return json.Unmarshal(text, &l.names)
}

func (f *keysFile) load() (keyTable, error) {
	text, err := textfile.Read(f.path)
	if err != nil {
		return nil, err
	}
	if f.table != nil && bytes.Equal(text, f.text) {
		return f.table, nil
	}
	table, offset, err := f.parse(text)
	if err != nil {
		line := 1 + bytes.Count(text[:offset], []byte("\n"))
		return nil, fmt.Errorf("%s, line %d: %w", f.path, line, err)
	}
	f.text = text
	f.table = table
	return table, nil
}

// parse returns the keys, or a fault and its offset.
func (f *keysFile) parse(text []byte) (keyTable, int64, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != '[' {
		return nil, 0, errors.New(`it must be a JSON list, ` +
			`such as [{"name": "shop", "role": "service", "key": "..."}]`)
	}
	table := maps.Clone(f.fixed)
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, syntaxOffset(err, text), errKeysSyntax
		}
		if err := f.add(table, value); err != nil {
			return nil, decoder.InputOffset() - int64(len(value)), err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, syntaxOffset(err, text), errKeysSyntax
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, decoder.InputOffset(), errors.New("there is more after the list")
	}
	return table, 0, nil
}

var errKeysSyntax = errors.New("this is not valid JSON, which has only straight quotes, " +
	"and no comments, repeated fields or commas after a last item")

func syntaxOffset(err error, text []byte) int64 {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return min(syntax.ByteOffset, int64(len(text)))
	}
	return int64(len(text))
}

func (f *keysFile) add(table keyTable, value jsontext.Value) error {
	var entry keyEntry
	if json.Unmarshal(value, &entry, strict) != nil {
		return errors.New("an entry has only the strings name, role and key, and the lists namespaces and sequences")
	}
	key := strings.TrimSpace(entry.Key)
	if err := checkKey(key); err != nil {
		return fmt.Errorf("key %w", err)
	}
	if _, taken := table[sumOf(key)]; taken || slices.Contains(f.secrets, key) {
		return errors.New("key is the same as another key or secret")
	}
	owner, err := entry.caller()
	table[sumOf(key)] = owner
	return err
}

func (e *keyEntry) caller() (caller, error) {
	at := slices.IndexFunc(keyRoles, func(r role) bool { return roleNames[r] == e.Role })
	if at < 0 {
		return caller{}, errors.New("role must be " + keyRolesOf(staff))
	}
	err := check.Text("name", e.Name, check.MaxNameBytes)
	for _, name := range slices.Concat(e.Namespaces.names, e.Sequences.names) {
		err = cmp.Or(err, check.Name("a namespace or sequence", name))
	}
	owner := caller{role: keyRoles[at], name: e.Name}
	if e.Namespaces.given || e.Sequences.given {
		owner.reach = &reach{namespaces: e.Namespaces.names, sequences: e.Sequences.names}
	}
	if err != nil {
		return caller{}, errors.New(fault.From(err).Message)
	}
	return owner, nil
}
