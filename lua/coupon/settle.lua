-- settle: ends the hold that reserve took, and with it perhaps the pending state.
--
-- Keys       see lib/coupon/campaign.lua, coupon.lua and lib/temporary.lua
-- Arguments  the secret of the hold; 'confirm', 'undo' (a first attempt only) or 'keep'
-- Replies    ok, then the coupons if confirmed | lease_lost (they stay pending)

define('settle', 2, function(secret, verdict)
  local hold = liveHold(secret)
  if not hold then return refuse('lease_lost') end
  local reply = 'ok'
  if verdict == 'confirm' then
    local records = pendingUnder(hold)
    for _, r in ipairs(records) do
      if r.state == 'p' then
        r.state = 'i'
        endPending(r)
        record('i', r)
      end
    end
    reply = hold.broken and refuse('not_found', 'a campaign was deleted meanwhile') or OK .. couponViews(records)
  elseif verdict == 'undo' then
    takeBack(hold)
  end
  releaseHold(hold)
  return reply
end)
