-- How far a scope's writes have come, so that a process can tell if Redis has lost one that it acknowledged.
--
-- An epoch is the start of Redis's master_replid, which changes at every restart and failover. Within one, Redis
-- loses nothing, so a flush is never taken for a loss. A point is a time in microseconds that rises with each batch.
-- A process keeps the position, an epoch and a point, of its last acknowledged batch. Later epochs do not touch that
-- epoch's point, so no amount of later work can hide a loss.
--
-- The hash 'history' never expires, and outlasts a deleted sequence. It has:
--   <epoch>   the point of the last batch in that epoch
--   forgiven  the point up to which no position is checked, as the loss was accepted or its epoch was dropped
--   stopped   the loss record, while the scope is stopped
--   floor     see ticket/store/skipping.lua
--   moved     see restore/adopt.lua

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local keys = require 'core.gen.keys'

-- A process that makes no write to the scope in this many epochs is no longer checked.
local MAX_EPOCHS = 64

local epoch = ARGV[5]
local stored = redis.call('HMGET', keys.history, 'stopped', 'forgiven', epoch)

-- 'stopped' is the text of the loss record, or false.
local history = { stopped = stored[1], forgiven = stored[2] and stored[2] + 0 or 0 }

-- Reports whether the scope has a position. If not, it also returns the last point that it has of that epoch, or 0.
function history.has(ofEpoch, point)
  local last = tonumber(redis.call('HGET', keys.history, ofEpoch) or 0)
  return point <= math.max(last, history.forgiven), last
end

local function dropOldestEpoch()
  local fields, oldest, oldestPoint = redis.call('HGETALL', keys.history), nil, math.huge
  for i = 1, #fields, 2 do
    local point = fields[i] ~= 'forgiven' and fields[i] ~= 'floor' and tonumber(fields[i + 1])
    if point and point < oldestPoint and fields[i] ~= epoch then
      oldest = fields[i]
      oldestPoint = point
    end
  end
  redis.call('HDEL', keys.history, oldest)
  redis.call('HSET', keys.history, 'forgiven', digits(math.max(oldestPoint, history.forgiven)))
end

-- Notes that a batch has run, and returns its point. Returns nil if there is no history to keep: Redis hides its
-- epoch, or the scope has never existed. Anyone can name any number of such scopes.
function history.advance()
  if epoch == '' then return nil end
  if not stored[3] then
    if redis.call('EXISTS', keys.main, keys.history) == 0 then return nil end
    if redis.call('HLEN', keys.history) > MAX_EPOCHS then dropOldestEpoch() end
  end
  -- It rises even if the clock steps back.
  local point = digits(math.max(context.micros, (stored[3] or 0) + 1, history.forgiven + 1))
  redis.call('HSET', keys.history, epoch, point)
  return point
end

return history
