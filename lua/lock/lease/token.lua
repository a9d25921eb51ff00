-- Returns the next fencing token or arrival number. They follow the clock, so they keep rising
-- even if the counter is lost.

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local meta = require 'lock.lease.meta'

local last = meta.token + 0

local function take()
  last = math.max(last + 1, context.micros)
  meta.token = digits(last)
  meta.changed = true
  return meta.token
end

-- Returns a number that no token so far exceeds, and that every later one does. It follows the clock too,
-- as a failover may have lost the latest tokens.
local function highestSoFar()
  return digits(math.max(last, context.micros - 1))
end

return { take = take, highestSoFar = highestSoFar }
