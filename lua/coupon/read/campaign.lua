-- campaign: reads one campaign.
--
-- Keys       see lib/coupon/campaign.lua
-- Arguments  name
-- Replies    ok, then the campaign; then the last event's number and the last trimmed | not_found

define('campaign', 1, function(name)
  local c = campaign(name)
  if not c then return unknown(name) end
  return OK .. campaignView(c) .. PART .. meta().events .. FIELD .. meta().trimmed
end)
