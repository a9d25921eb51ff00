-- issue: gives a user one coupon from each campaign, or none, waiting its turn if it must.
--
-- Keys       see lib/coupon/campaign.lua and coupon.lua
-- Arguments  phase; campaign names, sorted; user; receipt or ''; a fresh code for each
--            campaign; ms left to wait; 1 to allow public campaigns only
-- Replies    ok or replayed, then a coupon for each campaign | queued
--            | key_reused | not_found | forbidden | closed | not_open | paused | limit_reached
--            | sold_out | busy | conflict (pending) | unavailable (memory) | outcome_unknown
--
-- The fresh codes are unique to a call, so they also identify the caller.

function prefetch.issue(phase, _, user, receipt, codes)
  want(users, user)
  want(coupons, codes)
  if receipt ~= '' then want(receipts, receipt) end
  if phase ~= 'arrive' then want(temporary, 'o' .. codes) end
end

define('issue', 7, function(phase, names, user, receipt, codes, wait, publicOnly)
  local list, refusal = campaignsNamed(names)
  local blocker = list and blocked(list)

  if phase ~= 'arrive' then
    local outcome = get(temporary, 'o' .. codes)
    if outcome then return outcome end
  end

  local records, reused = granted(receipt, names)
  if reused then return reused end
  if records and not (blocker and anyPending(records)) then return serve(list, names, user, receipt, codes) end

  local request
  if blocker or phase ~= 'arrive' then
    request = { id = receipt ~= '' and receipt or codes, caller = codes, names = names,
      user = user, receipt = receipt, codes = codes, ttl = 0 }
    local reply = keepPlace(request, phase, wait)
    if reply then return reply end
    if phase ~= 'arrive' and receipt == '' then return refuse('outcome_unknown', 'the request left its line unseen') end
    if phase == 'leave' or phase == 'abandon' then return refusal or turnAway(blocker or list[1], 'busy') end
    blocker = list and contended(list)
  end

  refusal = refusal or not records and shut(list, publicOnly == '1')
  if refusal then return refusal end
  if blocker then return takePlace(request, list, blocker, wait) end
  if request then return serve(list, names, user, receipt, codes) end
  return (grant(list, user, receipt, codes, 'i'))
end)
