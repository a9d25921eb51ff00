-- unissued: lists a pool's codes in the order in which they will be issued.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  name; gen; the position to start after; the most to return
-- Replies    ok, then the next cursor or '', then the codes | not_found

define('unissued', 4, function(name, gen, after, limit)
  local c = campaign(name)
  if not c or c.gen ~= gen then return unknown(name) end
  after = math.max(tonumber(after), c.issued)
  local last = math.min(after + limit, c.stock)
  local parts = { last < c.stock and last or '' }
  for position = after + 1, last do
    local key, spelling = codeAt(c, position)
    parts[#parts + 1] = spelling ~= '' and spelling or key
  end
  return OK .. concat(parts, PART)
end)
