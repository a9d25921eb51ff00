// Package bench compares firstcome with its peers; run it with `make bench`.
//
// Each benchmark runs its rivals in turn on one Redis, for several rounds, and
// prints medians. Every run is checked for correctness. It is a module of
// its own so that the peers stay out of firstcome's go.mod.
package bench
