// Package migrate converts a scope that a release stored in an earlier format. It is the only code that knows those
// formats.
//
// A migration has three stages, and each script of it is bounded.
//
//  1. One script stamps the scope, so that every build refuses it, and renames the hashes that must be rewritten.
//  2. Pages of records are read from a renamed hash and converted in Go. One script stores a page in its new form
//     and deletes the old one, so each record is in exactly one of the two places.
//  3. When nothing is left aside, the stamp becomes the scope's new record 'meta'.
//
// All progress is in Redis. The stamp has a random token, which every script checks and replaces. So:
//   - The process is killed: any other goes on from what is left aside.
//   - Two processes run at once: one's page is refused, and it reads again.
//   - A reply is lost: a resend is refused likewise.
//   - Redis restarts or fails over to an earlier state: that state is one between two scripts, and the work is redone.
//   - There is too little memory, or the scope has a later format: [fault.Unsupported], and nothing is changed.
//   - A record is damaged: it is kept as it is, and the scripts report it as they would have before.
package migrate
