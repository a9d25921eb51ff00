-- update: changes a campaign's settings.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  name; then paused, public, limit, opens, closes and expires, each '' to keep it
-- Replies    ok, then the campaign | not_found | invalid

define('update', 7, function(name, ...)
  local c = campaign(name)
  if not c then return unknown(name) end
  local given, new, differs = { ... }, {}, false
  for i, setting in ipairs({ 'paused', 'public', 'limit', 'opens', 'closes', 'expires' }) do
    new[setting] = given[i] == '' and c[setting] or tonumber(given[i])
    differs = differs or new[setting] ~= c[setting]
  end
  if new.closes > 0 and new.closes <= new.opens then
    return refuse('invalid', 'closes_at must be after opens_at', 'closes_at')
  end
  if not differs then return OK .. campaignView(c) end

  for setting, value in pairs(new) do c[setting] = value end
  -- Lowering the limit takes nothing back, so the audit needs the widest there has been.
  if c.limit == 0 or c.widestLimit > 0 and c.limit > c.widestLimit then c.widestLimit = c.limit end
  return announce('U', c)
end)
