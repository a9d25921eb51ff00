-- What is seldom done with a scope's history: see core/store/history.lua. An ordinary batch never loads this.

local digits = require('core.store.digits').format
local keys = require 'core.gen.keys'

-- A process that makes no write to the scope in this many epochs is no longer checked.
local MAX_EPOCHS = 64

-- Reports whether the scope has a position. It also returns the last point that it has of that epoch, or 0.
local function has(epoch, point)
  local stored = redis.call('HMGET', keys.history, epoch, 'forgiven')
  local last = tonumber(stored[1] or 0)
  return point <= math.max(last, tonumber(stored[2] or 0)), last
end

local function dropOldest(forgiven)
  local fields, oldest, oldestPoint = redis.call('HGETALL', keys.history), nil, math.huge
  for i = 1, #fields, 2 do
    local point = fields[i] ~= 'forgiven' and fields[i] ~= 'floor' and tonumber(fields[i + 1])
    if point and point < oldestPoint then
      oldest = fields[i]
      oldestPoint = point
    end
  end
  redis.call('HDEL', keys.history, oldest)
  redis.call('HSET', keys.history, 'forgiven', digits(math.max(oldestPoint, forgiven)))
end

-- Makes room for an epoch that the history lacks. Returns false if the scope has never existed, and so is to have no
-- history: anyone can name any number of such scopes.
local function begin(forgiven)
  if redis.call('EXISTS', keys.main, keys.history) == 0 then return false end
  if redis.call('HLEN', keys.history) > MAX_EPOCHS then dropOldest(forgiven) end
  return true
end

return { has = has, begin = begin }
