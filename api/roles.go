package api

import (
	"slices"
	"strings"
)

// role is what a credential allows. Several together, as in shopper | service, are those that a route accepts.
// An admin may do anything. Every role above shopper belongs to a key.
type role int

const anyone role = 0

const (
	shopper role = 1 << iota
	reader
	support
	service
	admin

	staff = reader | support | service
)

var roleNames = map[role]string{
	shopper: "shopper", reader: "reader", support: "support", service: "service", admin: "admin",
}

// keyRoles are the roles that a key may have.
var keyRoles = []role{reader, support, service, admin}

func (r role) mayUse(accepted role) bool { return accepted == anyone || r&(accepted|admin) != 0 }

// keyRolesOf lists the roles of the keys that a route accepts, as in "support, service or admin".
func keyRolesOf(accepted role) string {
	var names []string
	for _, r := range keyRoles {
		if r != admin && r.mayUse(accepted) {
			names = append(names, roleNames[r])
		}
	}
	if len(names) == 0 {
		return roleNames[admin]
	}
	return strings.Join(names, ", ") + " or " + roleNames[admin]
}

// caller is whoever a credential stands for.
type caller struct {
	role role
	// name is a key's name, or a shopper's user.
	name string
	// reach is nil unless the key is confined.
	reach *reach
}

// reach is all that a confined key may touch.
type reach struct{ namespaces, sequences []string }

func (c *caller) reachesNamespace(namespace string) bool {
	return c.reach == nil || slices.Contains(c.reach.namespaces, namespace)
}

func (c *caller) reachesSequence(sequence string) bool {
	return c.reach == nil || slices.Contains(c.reach.sequences, sequence)
}
