-- Says when the latest write that this node has was made, by its primary's clock. See docs/sentinel.md.
-- Usage: redis-cli --eval last-write.lua
--
-- Replies  the time in microseconds since 1970, or 0 if the node has no write

-- Each scope's history has the time of its last batch in each run of a primary, beside fields that are not numbers.
local cursor, latest = '0', 0
repeat
  local page = redis.call('SCAN', cursor, 'MATCH', 'firstcome:{*}:history', 'COUNT', 1000)
  cursor = page[1]
  for _, key in ipairs(page[2]) do
    for _, value in ipairs(redis.call('HVALS', key)) do
      latest = math.max(latest, tonumber(value) or 0)
    end
  end
until cursor == '0'
return latest
