-- supply: appends codes to a pool, skipping those that the namespace has.
--
-- Keys       see lib/coupon/coupon.lua
-- Arguments  name; gen; a list of 'key' or 'key FIELD spelling'; 1 only to look
-- Replies    ok, then for each code in turn: + (new), = (in this campaign) or ! (in another)
--            | not_found | unavailable

define('supply', 4, function(name, gen, list, dryRun)
  local c = campaign(name)
  if not c or c.gen ~= gen then return unknown(name) end
  if full and dryRun == '0' then return FULL end
  local entries, keys, marks, before = split(list, LIST), {}, {}, c.stock
  for i = 1, #entries do
    keys[i] = string.match(entries[i], '^[^\31]*')
    want(coupons, keys[i])
  end
  for i = 1, #entries do
    local text = get(coupons, keys[i])
    local owner = text and campaignOf(string.match(text, '^%d+') or '')
    marks[i] = owner == c and '=' or owner and '!' or '+'
    if not owner and dryRun == '0' then
      c.stock = c.stock + 1
      setCodeAt(c, c.stock, entries[i])
      put(coupons, keys[i], unissued(c, sub(entries[i], #keys[i] + 2), c.stock))
      -- The code was a deleted campaign's, whose reaping will no longer find its record.
      if text then unindex(decode(text, COUPON)) end
    end
  end
  if c.stock > before then announce('S', c) end
  return OK .. concat(marks)
end)
