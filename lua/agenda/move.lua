-- move: changes when a scope is next due, unless somebody else has changed that since it was read.
--
-- Keys       the agenda
-- Arguments  the scope; the time that was read; the new time, or '' to take it off the agenda
-- Replies    1 if it was changed, or 0

local agenda, scope = KEYS[1], ARGV[1]
if tonumber(redis.call('ZSCORE', agenda, scope) or 0) ~= tonumber(ARGV[2]) then return 0 end
-- A full Redis allows this write, and then the next.
redis.call('ZREM', agenda, scope)
if ARGV[3] ~= '' then redis.call('ZADD', agenda, ARGV[3], scope) end
return 1
