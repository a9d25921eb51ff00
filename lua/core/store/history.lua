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

local epoch = ARGV[5]
local stored = redis.call('HMGET', keys.history, 'stopped', 'forgiven', epoch)
local forgiven = stored[2] and stored[2] + 0 or 0

-- Notes that a batch has run, and returns its position. Returns nil if there is no history to keep: Redis hides its
-- epoch, or the scope has never existed.
local function advance(nextNumber)
  local last = stored[3]
  if epoch == '' or not last and not require('core.store.epochs').begin(forgiven) then return nil end
  -- It rises even if the clock steps back.
  local point = digits(math.max(context.micros, (last or 0) + 1, forgiven + 1))
  redis.call('HSET', keys.history, epoch, point)
  return require('core.gen.position_view').encode(epoch, point, nextNumber or '0')
end

-- 'stopped' is the text of the loss record, or false.
return { stopped = stored[1], forgiven = forgiven, advance = advance }
