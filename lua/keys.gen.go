// Code generated from internal/schema. DO NOT EDIT.

package lua

// Format is the stored format that the programs know.
const Format = 3

var couponKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "coupons", "users", "receipts", "ranks", "index", "events", "details", "reservations"}

var lockKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "queue", "deadlines"}

var ticketKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "bodies", "states", "index", "deadlines", "receipts", "groups"}
