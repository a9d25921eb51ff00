-- create: makes a campaign, unless the same one exists.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  name; digest of the specification; pool; public; limit; opens; closes; expires; stock
-- Replies    ok (made) or replayed (the same again), then the campaign | conflict | unavailable

define('create', 9, function(name, spec, pool, public, limit, opens, closes, expires, stock)
  local c = campaign(name)
  if c and c.spec == spec then return 'replayed' .. PART .. campaignView(c) end
  if c then return refuse('conflict', 'it exists with other settings', name) end
  if full then return FULL end

  local m = meta()
  m.gens, m.changed = m.gens + 1, true
  c = adopt(name, decode(concat({ m.gens, spec, '', '', pool, public, 0, limit, limit,
    opens, closes, expires, now, m.events + eventCount + 1, stock }, FIELD), CAMPAIGN))
  put(main, 'g' .. c.gen, name)
  atCommit('ZADD', INDEX, 0, 'c' .. name)
  return announce('C', c)
end)
