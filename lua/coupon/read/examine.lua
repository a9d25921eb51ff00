-- examine: reads a stretch of a campaign's codes for the audit, checking each against its indexes.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  name; gen; the rank to start after; the most to read
-- Replies    ok, then the last event's number; then for each rank: what is wrong with it or '',
--            the allowance that its user has used, and the coupon | not_found

local function flaw(c, rank, r)
  if not r then return 'has no record' end
  if r.gen ~= c.gen or tonumber(r.rank) ~= rank then return 'has a code that is recorded at another rank or campaign' end
  if (r.state == 'u') ~= (rank > c.issued) then return 'is on the wrong side of the issued count' end
  if r.state == 'u' then return '' end
  if r.state == 'p' and not call('ZSCORE', INDEX, pendingEntry(r)) then return 'is missing from the pending list' end
  if (tonumber(select(2, usage(get(users, r.user), c)) or '') or 0) < rank then return "is missing from its user's index" end
  if r.receipt ~= '' and not find(get(receipts, r.receipt) or '', r.key, 1, true) then return 'has lost its receipt' end
  return ''
end

define('examine', 4, function(name, gen, after, limit)
  local c = campaign(name)
  if not c or c.gen ~= gen then return unknown(name) end
  local first, last = after + 1, math.min(after + limit, c.pool == 1 and c.stock or c.issued)
  for rank = first, last do want(coupons, (codeAt(c, rank))) end
  local records = {}
  for rank = first, last do
    local r = coupon((codeAt(c, rank)))
    records[rank] = r
    if r then
      want(users, r.user)
      want(receipts, r.receipt)
    end
  end
  local parts = { meta().events }
  for rank = first, last do
    local r = records[rank]
    parts[#parts + 1] = flaw(c, rank, r) .. FIELD .. (r and usage(get(users, r.user), c) .. FIELD .. couponView(r) or '')
  end
  return OK .. concat(parts, PART)
end)
