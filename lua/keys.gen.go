// Code generated from internal/schema. DO NOT EDIT.

package lua

var couponKeys = []string{"main", "temporary", "sweep", "coupons", "users", "receipts", "ranks", "index", "events"}

var lockKeys = []string{"main", "temporary", "sweep", "queue", "deadlines"}

var ticketKeys = []string{"main", "temporary", "sweep", "bodies", "states", "index", "deadlines", "receipts"}
