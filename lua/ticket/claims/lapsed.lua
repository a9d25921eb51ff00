-- The claims that have lapsed, and whose tickets have not been returned yet.

local context = require 'core.store.context'
local keys = require 'ticket.gen.keys'

-- Returns the numbers of their tickets.
local function numbers(limit)
  return redis.call('ZRANGEBYSCORE', keys.deadlines, '-inf', context.nowText, 'LIMIT', '0', limit)
end

local function any()
  return numbers('1')[1] ~= nil
end

return { numbers = numbers, any = any }
