-- reap: removes some records of deleted campaigns.
--
-- Keys       see lib/coupon/campaign.lua and coupon.lua
-- Arguments  the most codes to remove
-- Replies    ok, then 1 if more is left, else 0

define('reap', 1, function(limit)
  return OK .. (reap(tonumber(limit)) and 1 or 0)
end)
