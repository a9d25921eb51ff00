-- topup: adds to the stock of a campaign with generated codes.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  name; units to add; the largest stock allowed; receipt
-- Replies    ok or replayed, then the campaign | key_reused | not_found | invalid

define('topup', 4, function(name, add, most, receipt)
  local c = campaign(name)
  if not c then return unknown(name) end
  -- The gen keeps a deleted campaign's receipts from its successor.
  return once(receipt ~= '' and c.gen .. receipt or '', function()
    if c.pool == 1 then return refuse('invalid', "add does not apply: a pool's stock is its codes", 'add') end
    if c.stock + add > tonumber(most) then return refuse('invalid', 'add would take the stock past ' .. most, 'add') end
    c.stock = c.stock + add
    return announce('S', c)
  end)
end)
