-- The sorted set 'queue' is ordered by its members, and has an entry for each waiter:
-- '<key> FIELD <arrival number> FIELD <secret>'. Arrival numbers all have 16 digits.

local queue = require('lock.gen.flat').queue

local ENTRY = '^[^' .. FIELD .. ']*' .. FIELD .. '(%d*)' .. FIELD .. '(.*)'

local function encode(key, number, secret)
  return key .. FIELD .. number .. FIELD .. secret
end

-- Returns an entry's arrival number and secret.
local function decode(entry)
  return string.match(entry, ENTRY)
end

-- Returns a key's first entries in Redis, or those that follow 'after'. A space sorts just after FIELD.
local function read(key, limit, after)
  local from = after and '(' .. after or '[' .. key .. FIELD
  return redis.call('ZRANGEBYLEX', queue, from, '(' .. key .. ' ', 'LIMIT', '0', limit)
end

-- Returns how many entries in Redis are ahead of a waiter.
local function countAhead(key, number)
  return redis.call('ZLEXCOUNT', queue, '[' .. key .. FIELD, '(' .. key .. FIELD .. number)
end

return { encode = encode, decode = decode, read = read, countAhead = countAhead }
