-- lock: takes a campaign's lock, in the same line as requests for its coupons.
--
-- Keys       see lib/coupon/campaign.lua and lib/temporary.lua
-- Arguments  phase; name; the secret of the hold; ttl in ms; ms left to wait; owner; receipt
-- Replies    ok or replayed, then secret, token and ms left | queued
--            | busy | not_found | key_reused | lease_lost (replay of an ended hold) | unavailable

define('lock', 7, function(phase, name, secret, ttl, wait, owner, receipt)
  local c = campaign(name)
  if c and receipt ~= '' then receipt = c.gen .. receipt end
  local request = { id = split(receipt, FIELD)[1] or secret, caller = secret, names = name, ttl = tonumber(ttl) }
  local first, reused = recall(receipt)

  if phase == 'abandon' then
    -- A hold with a receipt stays, as a retry may have collected it already.
    if first ~= secret then withdraw(request) end
    return 'ok'
  end
  if first or reused then
    if first ~= secret then withdraw(request) end
    if reused then return reused end
    local hold = liveHold(first)
    return hold and not hold.broken and 'replayed' .. PART .. holdView(hold) or refuse('lease_lost')
  end

  local hold, reply = awaitHold(request, phase, wait)
  if not hold then return reply end
  c.owner = owner
  remember(receipt, secret)
  return OK .. holdView(hold)
end)
