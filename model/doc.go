// Package model declares the results that the libraries return and the HTTP API sends. It needs no Redis.
//
// The packages lock, coupon, ticket, store and api/wire give these types names of their own, so coupon.Campaign and
// wire.Campaign are both [Campaign]. A program seldom needs to import this package.
//
// A type's JSON is that of the HTTP API, with encoding/json too. Its fields are in the order of that JSON, which is
// alphabetical. In JSON a duration is text such as "1m30s", and [Unlimited] is 0. A type that has either of those
// has methods for JSON, which a struct that embeds it would inherit: give such a field a name.
package model
