-- unlock: ends a hold and serves those who wait behind it.
--
-- Keys       see lib/coupon/campaign.lua and lib/temporary.lua
-- Arguments  the secret of the hold
-- Replies    ok | lease_lost (it had lapsed)

define('unlock', 1, function(secret)
  local hold = liveHold(secret)
  if not hold then return releasedOrLost(secret) end
  releaseHold(hold)
  return noteReleased(secret)
end)
