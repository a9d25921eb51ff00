-- fence: reads or raises one node's token counter, for a caller that holds the lock there.
--
-- Keys       the lock; the namespace's counter
-- Arguments  the holder's value; a token to record, or 0 only to read
-- Replies    a token above every one recorded before this call | 0 if the lock is not the caller's

if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
local last = tonumber(redis.call('GET', KEYS[2]) or 0)
if tonumber(ARGV[2]) > last then redis.call('SET', KEYS[2], ARGV[2]) end
local clock = redis.call('TIME')
return math.max(last + 1, clock[1] * 1000000 + clock[2])
