// Package coupon hands out a limited stock of coupons, first come, first served.
//
// One script decides and records each request: its receipt, the checks, the
// coupon and its event. So a campaign never gives more than its stock, no user
// passes the limit, and ranks count 1, 2, 3 with no gaps.
//
// "First" means first to reach Redis, and within one process first to call.
// While a campaign's lock is held, requests wait in one line across all
// processes, for as long as their callers allow.
//
// [Issuer.Reserve] keeps a unit while someone pays. A unit that is freed goes
// to the head of the waiting list, in the same script.
//
// What each failure does:
//   - A refusal, such as [ErrSoldOut], stores nothing and does not spend the idempotency key.
//   - A wait that ends gives [ErrBusy] and grants nothing.
//   - After store.ErrOutcomeUnknown, send the request again with the same key:
//     it is issued once, or its first result is replayed.
//   - If a process dies, its requests keep their places until their deadlines.
//     Its coupons in [Issuer.IssueWith] stay pending.
package coupon
