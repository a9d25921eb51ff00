package coupon

// compareWaves checks each wave's count against its coupons and its stock.
func (a *auditor) compareWaves(c Campaign) {
	waves := *c.Waves
	records := make([]int64, len(waves)+1)
	for n, r := range a.ranks {
		switch {
		case !r.settled:
		case r.wave == 0 || int(r.wave) > len(waves):
			a.found.Add("rank %d belongs to no wave", n+1)
		case !r.restocked:
			records[r.wave]++
		}
	}
	for _, r := range a.reservations {
		if r.latest.state == ReservationHeld && int(r.latest.wave) < len(records) {
			records[r.latest.wave]++
		}
	}
	var taken, spare int64
	for n, wave := range waves {
		// A pending coupon has no event, so its wave is not known here.
		if unexplained := wave.Taken - records[n+1]; unexplained < 0 || unexplained > c.Pending {
			a.found.Add("wave %d counts %d coupons, but the records show %d", n+1, wave.Taken, records[n+1])
		}
		if !c.CarryOver {
			spare = 0
		}
		spare += wave.Stock - wave.Taken
		if spare < 0 {
			a.found.Add("wave %d is oversold by %d", n+1, -spare)
		}
		taken += wave.Taken
	}
	if taken != c.Stock-c.Remaining {
		a.found.Add("the waves count %d units taken, but the campaign %d", taken, c.Stock-c.Remaining)
	}
	if c.Codes == Generated && totalStock(waves) != c.Stock {
		a.found.Add("the stock is %d, but the waves make it %d", c.Stock, totalStock(waves))
	}
}

func (a *auditor) checkWaveLimit(limit int64) {
	if limit == 0 {
		return
	}
	held := map[uint64]int32{}
	for n, r := range a.ranks {
		if !r.settled || r.restored {
			continue
		}
		userInWave := r.user + uint64(r.wave) // as unlikely to collide as the user's hash
		held[userInWave]++
		if int64(held[userInWave]) > limit {
			a.found.Add("rank %d takes its user past the limit of %d in wave %d", n+1, limit, r.wave)
		}
	}
	for id, r := range a.reservations {
		if r.latest.state != ReservationHeld {
			continue
		}
		userInWave := r.latest.user + uint64(r.latest.wave)
		held[userInWave]++
		if int64(held[userInWave]) > limit {
			a.found.Add("reservation %s takes its user past the limit of %d in wave %d", id, limit, r.latest.wave)
		}
	}
}
