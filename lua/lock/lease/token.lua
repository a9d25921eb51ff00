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

return { take = take }
