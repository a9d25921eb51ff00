-- issue: gives a user one coupon from each campaign, or none, waiting its turn if it must.
--
-- Keys       see lib/coupon/campaign.lua and coupon.lua
-- Arguments  phase; campaign names, sorted; ms left to wait; 1 to allow public campaigns only;
--            user; receipt or ''; a fresh code for each campaign
-- Replies    ok or replayed, then a coupon for each campaign | queued
--            | key_reused | not_found | forbidden | closed | not_open | paused | limit_reached
--            | sold_out | busy | conflict (pending) | unavailable (memory) | outcome_unknown
--
-- The fresh codes are unique to a call, so they also identify the caller.
-- A run of these steps takes a quicker way: lib/coupon/rush.lua.

function prefetch.issue(phase, _, _, _, user, receipt, codes)
  want(users, user)
  want(coupons, codes)
  if receipt ~= '' then
    want(receipts, receipt)
    if standing() > 0 then want(temporary, 'w' .. receipt) end
  end
  if phase ~= 'arrive' then want(temporary, 'o' .. codes) end
end

local function issueInTurn(request, phase, wait, publicOnly)
  local names, receipt = request.names, request.receipt
  local list, refusal = campaignsNamed(names)
  local blocker = list and blocked(list)
  local outcome = phase ~= 'arrive' and get(temporary, 'o' .. request.caller)
  if outcome then return outcome end

  local records, reused = granted(receipt, names)
  if reused or records and not (blocker and anyPending(records)) then
    withdraw(request)
    return reused or serve(list, names, request.user, receipt, request.codes)
  end
  local reply = keepPlace(request, phase, wait)
  if reply then return reply end
  if phase ~= 'arrive' then
    if receipt == '' then return refuse('outcome_unknown', 'the request left its line unseen') end
    outcome = get(temporary, 'o' .. receipt)
    if outcome or phase ~= 'poll' then return outcome or refusal or turnAway(blocker or list[1], 'busy') end
  end

  refusal = refusal or not records and shut(list, publicOnly)
  if refusal then return refusal end
  blocker = contended(list)
  if blocker then return takePlace(request, list, blocker, wait) end
  return serve(list, names, request.user, receipt, request.codes)
end

define('issue', 7, function(phase, names, wait, publicOnly, user, receipt, codes)
  local list = campaignsNamed(names)
  -- The fast path: a new request, and nobody to wait for.
  if list and phase == 'arrive' and not contended(list)
    and (receipt == '' or not get(receipts, receipt) and not (standing() > 0 and waiter(receipt))) then
    return shut(list, publicOnly == '1') or (grant(list, user, receipt, codes, 'i'))
  end
  return issueInTurn({ id = receipt ~= '' and receipt or codes, caller = codes, names = names,
    user = user, receipt = receipt, codes = codes, ttl = 0 }, phase, wait, publicOnly == '1')
end)
