// Code generated from internal/schema. DO NOT EDIT.

package lua

// Format is the stored format that the programs know.
const Format = 3

var couponKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "history", "coupons", "users", "receipts", "ranks", "index", "events", "details", "reservations"}

var lockKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "history", "queue", "deadlines"}

var ticketKeys = []string{"main", "temporary", "sweep", "timers", "wakes", "history", "bodies", "states", "index", "deadlines", "receipts", "groups"}
