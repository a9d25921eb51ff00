-- renew: extends a hold to its full ttl.
--
-- Keys       see lib/coupon/campaign.lua and lib/temporary.lua
-- Arguments  the secret of the hold
-- Replies    ok, then secret, token and ms left; then the first campaign's name | lease_lost

define('renew', 1, function(secret)
  local hold = liveHold(secret)
  if not hold or hold.broken then return refuse('lease_lost') end
  extend(hold, math.max(hold.deadline, now + hold.ttl))
  return OK .. holdView(hold) .. PART .. hold.campaigns[1].name
end)
