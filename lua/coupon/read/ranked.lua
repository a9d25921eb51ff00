-- ranked: lists a campaign's coupons in rank order.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  name; the gen that the cursor belongs to, or ''; the rank to start after;
--            the most to return; 1 for pending coupons only
-- Replies    ok, then the next cursor or '', then the coupons | not_found

define('ranked', 5, function(name, gen, after, limit, pendingOnly)
  local c = campaign(name)
  if not c or gen ~= '' and gen ~= c.gen then return unknown(name) end
  after, limit = tonumber(after), tonumber(limit)
  local wanted = {}
  if pendingOnly == '1' then
    local stem = 'p' .. c.gen .. FIELD
    wanted = call('ZRANGEBYLEX', INDEX, '(' .. stem .. padded(after), '(' .. stem .. ':', 'LIMIT', 0, limit + 1)
    for i = 1, #wanted do wanted[i] = tonumber(string.match(wanted[i], '[1-9]%d*$', #stem + 1)) end
  else
    for rank = after + 1, math.min(after + limit + 1, c.issued) do wanted[rank - after] = rank end
  end

  local parts = { #wanted > limit and c.gen .. '.' .. wanted[limit] or '' }
  wanted[limit + 1] = nil
  for i = 1, #wanted do
    wanted[i] = codeAt(c, wanted[i])
    want(coupons, wanted[i])
  end
  for i = 1, #wanted do
    local r = coupon(wanted[i])
    if not r then return refuse('internal', 'a record is missing; run the audit', name) end
    parts[i + 1] = couponView(r)
  end
  return OK .. concat(parts, PART)
end)
