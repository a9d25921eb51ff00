-- Skipping the numbers that a sequence gave out in writes that are lost. They become gaps.
--
-- If the sequence itself was lost, the field 'floor' of its history keeps the number until it is made again.

local buffer = require 'core.store.buffer'
local digits = require('core.store.text').digits
local keys = require 'core.gen.keys'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local skip_view = require 'core.gen.skip_view'

local skipping = {}

local function floor()
  return tonumber(redis.call('HGET', keys.history, 'floor') or 0)
end

local function nextNumber()
  local counters = sequence.find()
  return counters and counters.next or floor()
end

-- Returns how many numbers it skipped.
local function raise(counters, number)
  local skipped = math.max(number - counters.next, 0)
  counters.gaps = counters.gaps + skipped
  counters.next = counters.next + skipped
  counters.changed = true
  return skipped
end

-- 'asked' is the admin's number and 'known' is the loss's, each or 0. Returns the skip view, or nil and a refusal.
function skipping.skip(asked, known)
  local own = nextNumber()
  if asked > 0 and asked < own then
    local why = 'next must be at least ' .. digits(own) .. ', as the sequence has come that far'
    return nil, reply.refuse('invalid', why, 'next')
  end
  local number = math.max(own, asked, known)
  local counters = sequence.find()
  if counters then return skip_view.encode(number, raise(counters, number)) end
  if number > 0 then buffer.add({ 'HSET', keys.history, 'floor', digits(number) }) end
  return skip_view.encode(number, 0)
end

-- A running sequence skips nothing, and the admin must not take it that it has.
function skipping.refusalIfShort(asked)
  if asked <= nextNumber() then return nil end
  return reply.refuse('conflict', 'the sequence is not stopped, so it skips no numbers. ' ..
    'To skip some all the same, import a cancelled ticket with the last of them.')
end

-- Is called for a sequence that has just been made.
function skipping.resume(counters)
  local number = floor()
  if number == 0 then return end
  raise(counters, number)
  buffer.add({ 'HDEL', keys.history, 'floor' })
end

return skipping
