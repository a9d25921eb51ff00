-- The sorted set 'queue' is ordered by its members, and has an entry for each waiter:
-- '<key> FIELD <arrival number> FIELD <secret>'. Arrival numbers all have 16 digits.

local queue = require('lock.gen.flat').queue

local SOONEST_POLL = 5

local function encode(key, number, secret)
  return key .. '\31' .. number .. '\31' .. secret
end

-- Returns an entry's arrival number and secret.
local function decode(entry)
  return string.match(entry, '^[^\31]*\31(%d*)\31(.*)')
end

-- Returns a key's first entries in Redis, or those that follow 'after'. A space sorts just after FIELD.
local function read(key, limit, after)
  local from = after and '(' .. after or '[' .. key .. '\31'
  return redis.call('ZRANGEBYLEX', queue, from, '(' .. key .. ' ', 'LIMIT', '0', limit)
end

-- Returns the ms after which a waiter should ask again: when the holder would lapse, but the
-- longer the queue, the less often.
local function pollDelay(holderLeft, waiting)
  return math.max(holderLeft + 1, SOONEST_POLL + math.floor(waiting / 2))
end

return { SOONEST_POLL = SOONEST_POLL, encode = encode, decode = decode, read = read, pollDelay = pollDelay }
