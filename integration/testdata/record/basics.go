package main

// recordBasics uses all that format 1 has, in scopes whose names start with a prefix.
func recordBasics(prefix string) {
	recordOutbox(prefix + "outbox")
	recordShop(coupons(prefix + "shop"))
	recordHalfDeleted(coupons(prefix+"deleting"), func() {})
	recordLeases(locks(prefix + "leases"))
	recordQuorum(prefix + "quorum")
	recordOrders(prefix + "orders")
	recordLedger(prefix + "ledger")
	blockWaiters(prefix+"stopped", obj{})
}

func leaveBasicWaiters(prefix string) {
	leaveCouponWaiters(prefix + "stopped")
	leaveLockWaiters(prefix + "stopped")
	leaveClaimWaiters(prefix+"stopped", obj{})
}
