-- advance: runs the commands of one page of a migration, unless another process has advanced it since the page
-- was read.
--
-- Keys       main; the hash that the page is for; that hash's place aside; then the key of each command
-- Arguments  the record 'meta' as it was before the page was read; its next value; then, for each command, its name,
--            how many arguments follow its key, and those
-- Replies    1, or 0 if the record has changed

local main, target, aside = KEYS[1], KEYS[2], KEYS[3]
local expected, following = ARGV[1], ARGV[2]

if redis.call('HGET', main, 'meta') ~= expected then return 0 end

-- After any write, even this one that finds nothing, a full Redis allows the rest. The scope is out of service until
-- the migration ends, and the memory was there when it began.
redis.call('HDEL', main, '')
local life = redis.call('PTTL', aside)
local at = 3
for i = 4, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  redis.call(ARGV[at], KEYS[i], unpack(ARGV, at + 2, last))
  at = last + 1
end
if life > 0 then redis.call('PEXPIRE', target, life) end
redis.call('HSET', main, 'meta', following)
return 1
