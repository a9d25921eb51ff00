-- store: replaces the record of a primary, unless another process has done so or Redis is in another epoch.
--
-- Keys       the record
-- Arguments  the epoch, or ''; the version that was read, or ''; then the record's fields and values
-- Replies    1 | 0 (nothing was changed)

-- Redis refuses a script for memory only at its first write, and a replica refuses even this one.
redis.call('PERSIST', KEYS[1])

local info = ARGV[1] ~= '' and redis.pcall('INFO', 'replication')
if type(info) == 'string' and not string.find(info, 'master_replid:' .. ARGV[1], 1, true) then return 0 end
if (redis.call('HGET', KEYS[1], 'version') or '') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV, 3))
return 1
