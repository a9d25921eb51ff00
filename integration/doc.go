// Package integration tests firstcome across real processes, containers and faults.
package integration
