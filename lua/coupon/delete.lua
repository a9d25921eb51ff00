-- delete: ends a campaign at once and leaves its records to be reaped.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  name
-- Replies    ok, then the campaign as it was | not_found

define('delete', 1, function(name)
  local c = campaign(name)
  if not c then return unknown(name) end
  local m = meta()
  local entry = c.gen .. ':' .. (c.pool == 1 and c.stock or c.issued)
  m.trash, m.changed = m.trash == '' and entry or m.trash .. LIST .. entry, true
  campaigns[name], lists = false, {}
  drop(main, 'c' .. name)
  drop(main, 'g' .. c.gen)
  atCommit('ZREM', INDEX, 'c' .. name)
  advance({ c.gen })
  return announce('D', c)
end)
