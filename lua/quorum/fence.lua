-- fence: reads or raises one node's token counter, for a caller that holds the lock there.
-- A caller that records a token has a majority already, and also takes the lock here if it is free.
--
-- Keys       the lock; the namespace's counter
-- Arguments  the holder's value; a token to record, or 0 only to read; the lock's TTL in ms
-- Replies    a token above every one recorded before this call | 0 if the lock was not the caller's

local holder = redis.call('GET', KEYS[1])
local record = tonumber(ARGV[2])
local widens = not holder and record > 0
if holder ~= ARGV[1] and not widens then return 0 end

local last = tonumber(redis.call('GET', KEYS[2]) or 0)
if record > last then redis.call('SET', KEYS[2], ARGV[2]) end
if widens then
  -- This node proves nothing yet: another caller may have held the lock here a moment ago.
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
  return 0
end
local clock = redis.call('TIME')
return math.max(last + 1, clock[1] * 1000000 + clock[2])
