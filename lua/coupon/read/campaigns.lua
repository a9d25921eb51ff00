-- campaigns: lists campaigns by name.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  the name to start after; the most to return
-- Replies    ok, then the next cursor or '', then the campaigns

define('campaigns', 2, function(after, limit)
  limit = tonumber(limit)
  local entries = call('ZRANGEBYLEX', INDEX, '(c' .. after, '(d', 'LIMIT', 0, limit + 1)
  local parts = { #entries > limit and sub(entries[limit], 2) or '' }
  for i = 1, math.min(#entries, limit) do parts[i + 1] = campaignView(campaign(sub(entries[i], 2))) end
  return OK .. concat(parts, PART)
end)
