-- reserve: takes a request's campaign locks and grants its coupons as pending,
-- or finds those that an earlier attempt left pending.
--
-- Keys       see lib/coupon/campaign.lua, coupon.lua and lib/temporary.lua
-- Arguments  as for issue; then the secret of the hold, and its ttl in ms
-- Replies    ok, then secret, token and ms left, then the coupons | replayed, then the coupons
--            | queued | the refusals of issue

local function reserveUnder(hold, request)
  if hold.keys == '' then
    -- Getting the hold may have served the line, so the receipt is read afresh.
    local records = granted(request.receipt, request.names)
    if records and anyPending(records) then
      hold.keys = get(receipts, request.receipt)
    else
      local reply, keys = serve(hold.campaigns, request.names, request.user, request.receipt, request.codes, 'p')
      if not keys then
        releaseHold(hold)
        return reply
      end
      hold.keys, hold.fresh = keys, 1
    end
    extend(hold, hold.deadline)
  end
  return OK .. holdView(hold) .. PART .. couponViews(pendingUnder(hold))
end

define('reserve', 9, function(phase, names, user, receipt, codes, wait, publicOnly, secret, ttl)
  local request = { id = receipt ~= '' and receipt or secret, caller = secret, names = names,
    user = user, receipt = receipt, codes = codes, ttl = tonumber(ttl) }
  if phase == 'abandon' or phase == 'leave' then
    -- An earlier reply may have been lost; its caller's work never started.
    local hold = liveHold(secret)
    if hold then takeBack(hold) end
  end
  local records, reused = granted(receipt, names)
  if phase == 'abandon' or reused or records and not anyPending(records) then
    withdraw(request)
    return reused or records and 'replayed' .. PART .. couponViews(records) or 'ok'
  end
  local hold, reply = awaitHold(request, phase, wait, function(list)
    return not records and shut(list, publicOnly == '1')
  end)
  return hold and reserveUnder(hold, request) or reply
end)
