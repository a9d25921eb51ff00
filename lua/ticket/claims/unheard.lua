-- Finds a claim by its secret alone, for a caller that never got the reply. An index of secrets would slow every
-- claim, so this looks among those that end first, once in a batch. One that it misses is left to lapse.

local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local keys = require 'ticket.gen.keys'

-- Looking at so many takes about 2 ms.
local LIMIT = '1000'

local numbersBySecret

local function survey()
  local numbers = redis.call('ZRANGEBYSCORE', keys.deadlines, context.nowText, '+inf', 'LIMIT', '0', LIMIT)
  hash.fetch(hashes.states, numbers, 1, #numbers)
  local found = {}
  for _, number in ipairs(numbers) do
    -- The secret is a record's first field.
    found[string.match(hash.get(hashes.states, number) or '', '^[^' .. FIELD .. ']*')] = number
  end
  return found
end

-- Returns the number of the claim's ticket, or nil.
local function find(secret)
  numbersBySecret = numbersBySecret or survey()
  return numbersBySecret[secret]
end

return { find = find }
