-- Opens every program: the clock, the separators and the table of steps.
--
-- KEYS[1]   the calling store's batch record
-- KEYS[2..] the scope's keys, named by the program's own library
-- ARGV[1]   the batch number; for a read, 'read' or 'settled'
-- ARGV[2]   the time in ms after which the batch must not run
-- ARGV[3]   the channel on which the calling store listens
-- ARGV[4..] steps: each a name, then that step's arguments; or runs, see write.lua
--
-- A step replies with a word, then parts. The word is 'ok', 'replayed',
-- 'queued' or an error code. A code is followed by a message and a subject, and
-- 'queued' may be followed by the ms within which the caller should ask again.

-- Go refuses control characters in users' text, so these never occur in it.
local STEP, PART, LIST, FIELD = '\28', '\29', '\30', '\31'
local OK = 'ok' .. PART
local FORMAT = 1
local FULL = 'unavailable\29Redis is out of memory; nothing was done'
-- A waiter that does not ask again within this many ms counts as dead.
local HEARTBEAT = 2500

local call, concat, find, format, sub = redis.call, table.concat, string.find, string.format, string.sub
local tonumber, unpack = tonumber, unpack

local clock = call('TIME')
local micros = clock[1] * 1000000 + clock[2]
local now = (micros - micros % 1000) / 1000
local channel = ARGV[3]

-- Set when Redis is at maxmemory. Steps that add lasting data then reply FULL.
local full = false

local steps, arities, runs = {}, {}, {}
local function define(name, arity, step)
  steps[name], arities[name] = step, arity
end

local function defineRun(name, shared, start)
  runs[name] = { shared = shared, start = start }
end

local function split(text, separator)
  local items, from, count = {}, 1, 0
  if text == '' then return items end
  while true do
    local at = find(text, separator, from, true)
    count = count + 1
    if not at then
      items[count] = sub(text, from)
      return items
    end
    items[count] = sub(text, from, at - 1)
    from = at + 1
  end
end

-- Concatenation keeps only 14 digits, too few for microseconds. %d is much faster, but may have only 32 bits.
local function digits(number)
  return format(number < 2147483648 and '%d' or '%.0f', number)
end

local function refuse(code, message, subject)
  return code .. PART .. (message or '') .. PART .. (subject or '')
end
