-- Pending coupons: those whose caller is still doing its own work under a hold.

local function pendingUnder(hold)
  local records = {}
  for _, key in ipairs(split(hold.keys, LIST)) do records[#records + 1] = coupon(key) or nil end
  return records
end

local function endPending(r)
  r.campaign.pending, r.campaign.changed = r.campaign.pending - 1, true
  atCommit('ZREM', INDEX, pendingEntry(r))
end

-- Gives back the stock, rank, allowance and key of a hold's own pending
-- coupons. The hold has kept everyone else out, so each has its campaign's top rank.
local function takeBack(hold)
  if hold.fresh ~= 1 then return end
  local receipt, kept = '', false
  for _, r in ipairs(pendingUnder(hold)) do
    local c = r.campaign
    receipt = r.receipt
    if r.state == 'p' and tonumber(r.rank) == c.issued then
      endPending(r)
      setUsage(r.user, c, usage(get(users, r.user), c) - 1, r.previous)
      if c.pool == 1 then
        put(coupons, r.key, unissued(c, r.spelling, r.rank))
      else
        drop(coupons, r.key)
        setCodeAt(c, c.issued, nil)
      end
      c.issued = c.issued - 1
    else
      kept = true
    end
  end
  if receipt ~= '' and not kept then drop(receipts, receipt) end
end
