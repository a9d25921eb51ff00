-- adopt: turns a scope's staged keys into the scope, all at once, unless the scope exists.
--
-- Keys       the marker; then each key of the scope, main first, followed by its staged key
-- Arguments  the backup's id; the marker's life in ms; '1' if a scope with only its meta record
--            may be replaced; then for each key of the scope its size
--            (0 if the backup does not have it) and its life in ms (0 for none)
-- Replies    ok | exists | incomplete (a staged key is not whole)

local SIZE_COMMANDS = { hash = 'HLEN', zset = 'ZCARD', stream = 'XLEN' }

local marker, id = KEYS[1], ARGV[1]

local function sizeOf(key)
  local command = SIZE_COMMANDS[redis.call('TYPE', key).ok]
  return command and redis.call(command, key) or 0
end

-- An earlier run did it, and its reply was lost.
if redis.call('GET', marker) == id then return 'ok' end

local replaces = ARGV[3] == '1' and sizeOf(KEYS[2]) <= 1
for i = 2, #KEYS, 2 do
  if not replaces and redis.call('EXISTS', KEYS[i]) == 1 then return 'exists' end
end
-- A failover can lose staged writes, and later ones would still succeed.
for i = 2, #KEYS, 2 do
  if sizeOf(KEYS[i + 1]) ~= tonumber(ARGV[i + 2]) then return 'incomplete' end
end

-- A full Redis refuses this first write, or else none.
redis.call('SET', marker, id, 'PX', ARGV[2])
for i = 2, #KEYS, 2 do
  local size, life = ARGV[i + 2], ARGV[i + 3]
  redis.call('UNLINK', KEYS[i])
  if size ~= '0' then
    redis.call('RENAME', KEYS[i + 1], KEYS[i])
    redis.call('PERSIST', KEYS[i])
  end
  if life ~= '0' then redis.call('PEXPIRE', KEYS[i], life) end
end
return 'ok'
