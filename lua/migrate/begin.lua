-- begin: stamps a scope of an earlier format, so that every build refuses it, and sets aside the hashes that
-- are to be rewritten. The stamp keeps the old record 'meta' behind it.
--
-- Keys       each hash that is to be rewritten, main first, followed by its place aside
-- Arguments  the new format; the stamp
-- Replies    1, or 0 if the scope does not have an earlier format

local main, mainAside = KEYS[1], KEYS[2]
local format, stamp = tonumber(ARGV[1]), ARGV[2]

local meta = redis.call('HGET', main, 'meta')
local stored = tonumber(string.match(meta or '', '^%d+'))
if not stored or stored >= format then return 0 end

-- Redis does not undo a script that fails halfway. This write changes nothing, but it is where a full Redis,
-- or one that denies the user HSET, refuses the script. One that denies RENAME does so before any key has moved.
redis.call('HSET', main, 'meta', meta)
for i = 1, #KEYS, 2 do
  if redis.call('EXISTS', KEYS[i]) == 1 then redis.call('RENAME', KEYS[i], KEYS[i + 1]) end
end
redis.call('HSET', main, 'meta', stamp .. meta)
redis.call('HDEL', mainAside, 'meta')
return 1
