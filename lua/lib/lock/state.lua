-- Locks and their leases.
--
-- KEYS[2] hash: 'meta', the format and the last token; 'k<key>' a lock; 'l<secret>' a lease;
--         'f<secret>' the leases nested under that one
-- KEYS[5] sorted set, by text: '<key> FIELD <arrival number> FIELD <secret>' for each waiter
-- KEYS[6] sorted set: secrets, scored by deadline
--
-- A lease takes its keys in order and has a token for each that it holds.
-- Until it holds them all it is queued on the next, and its deadline is that
-- of its heartbeat. A lock has several holders only when one lease re-enters another's.

local QUEUE, DEADLINES = KEYS[5], KEYS[6]

want(main, 'meta')

local leases, locks = {}, {}

-- Returns a lease, live or not, or false.
local function leaseOf(secret)
  local l = leases[secret]
  if l ~= nil then return l end
  local text = get(main, 'l' .. secret)
  if not text then return false end
  local keys, tokens, ancestors, marks, to, owner, number, ttl, deadline = unpack(split(text, FIELD))
  -- The marks are a (it adds keys of its own) and d (doomed: an outer lease was lost).
  l = { secret = secret, keys = split(keys, LIST), tokens = split(tokens, LIST), ancestors = ancestors, marks = marks,
    channel = to, owner = owner, number = number, ttl = tonumber(ttl), deadline = tonumber(deadline) }
  leases[secret] = l
  return l
end

local function lockOf(key)
  local k = locks[key]
  if k then return k end
  local text = get(main, 'k' .. key)
  if text then
    local token, waiting, holders = unpack(split(text, FIELD))
    k = { key = key, token = token, waiting = tonumber(waiting), holders = split(holders, LIST) }
  else
    k = { key = key, token = '', waiting = 0, holders = {} }
  end
  locks[key] = k
  return k
end

local function queueOf(key, limit)
  return call('ZRANGEBYLEX', QUEUE, '[' .. key .. FIELD, '(' .. key .. ' ', 'LIMIT', 0, limit)
end

local function secretIn(entry)
  return string.match(entry, '[^\31]*$')
end
