-- What a process can say of a batch, in ARGV[6]. An ordinary batch has no notes, and never loads this.
--
-- These run before any step, and their writes must stand whatever the steps do. So they bypass the commit buffer.

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local keys = require 'core.gen.keys'

local notes = require('core.gen.notes_input').decode(ARGV[6])

-- Stops the scope if it lacks the process's position, and adds what that tells to what is known.
local function checkPosition()
  local history = require 'core.store.history'
  local point = notes.point + 0
  local isKept, keptUntil = require('core.store.epochs').has(notes.epoch, point)
  if isKept then return end

  local record = require 'core.gen.loss_record'
  local loss = history.stopped and record.decode(history.stopped)
    or { cause = 'rewound', noticedAt = context.now, keptUntil = digits(keptUntil), lostUntil = '0', next = 0 }
  loss.keptUntil = digits(math.min(loss.keptUntil + 0, keptUntil))
  loss.lostUntil = digits(math.max(loss.lostUntil + 0, point))
  loss.next = math.max(loss.next, notes.next + 0)
  history.stopped = record.encode(loss)
  redis.call('HSET', keys.history, 'stopped', history.stopped)
end

-- Is called for a batch that runs, or has run.
local function apply()
  if notes.isResent then require('core.batch.resent').keep(ARGV[1]) end
  if notes.epoch ~= '' then checkPosition() end
  if notes.isInGrace then context.isFrozen = true end
end

return { apply = apply }
