-- withdraw: removes unissued codes from the end of a pool.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  name; gen; the most to remove
-- Replies    ok, then how many were removed | not_found

define('withdraw', 3, function(name, gen, limit)
  local c = campaign(name)
  if not c or c.gen ~= gen then return unknown(name) end
  local count = math.min(tonumber(limit), c.stock - c.issued)
  for _ = 1, count do
    drop(coupons, (codeAt(c, c.stock)))
    setCodeAt(c, c.stock, nil)
    c.stock = c.stock - 1
  end
  if count > 0 then announce('S', c) end
  return OK .. count
end)
