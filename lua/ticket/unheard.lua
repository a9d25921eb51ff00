-- Finds a claim by its secret alone, for a caller that never got the reply. An index of secrets would slow every
-- claim, so this looks among those that end latest, once in a batch. One that it misses is left to lapse.

local context = require 'core.context'
local hash = require 'core.hash'
local hashes = require 'ticket.hashes'
local keys = require 'ticket.gen.keys'
local text = require 'core.text'

-- Looking at so many takes about 2 ms.
local LIMIT = '1000'

local numbersBySecret

local function survey(ttl)
  local latest = text.digits(context.now + ttl)
  local numbers = redis.call('ZREVRANGEBYSCORE', keys.deadlines, latest, '-inf', 'LIMIT', '0', LIMIT)
  hash.fetch(hashes.states, numbers, 1, #numbers)
  local found = {}
  for _, number in ipairs(numbers) do
    -- The secret is a record's first field.
    found[string.match(hash.get(hashes.states, number) or '', '^[^\31]*')] = number
  end
  return found
end

-- Returns the number of the claim's ticket, or nil.
return function(secret, ttl)
  numbersBySecret = numbersBySecret or survey(ttl)
  return numbersBySecret[secret]
end
