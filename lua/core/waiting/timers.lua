-- A scope's timers: the sorted set 'timers' scores each subject by when to look at it next. A subject
-- is a letter and a name. Heartbeats and ticks fire them, so a timer only makes prompt what the next
-- call would settle anyway. It may fire when there is nothing left to do.

local context = require 'core.store.context'
local keys = require 'core.gen.keys'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

local set = sorted_set.new(keys.timers)
-- The earliest time that this batch has set, which Redis does not show yet.
local soonest = math.huge

local timers = {}

function timers.set(subject, at)
  sorted_set.put(set, subject, text.digits(at))
  soonest = math.min(soonest, at)
end

function timers.clear(subject)
  sorted_set.remove(set, subject)
end

-- Clears and returns up to 'limit' of the subjects that Redis has in a range of times. One
-- that this batch has set anew stays as it is, and is not returned.
function timers.take(from, to, limit)
  local found = redis.call('ZRANGEBYSCORE', keys.timers, from, to, 'LIMIT', '0', limit)
  if #found == limit then soonest = context.now end
  local taken = {}
  for _, subject in ipairs(found) do
    if set.scores[subject] == nil then
      timers.clear(subject)
      taken[#taken + 1] = subject
    end
  end
  return taken
end

-- Returns the lowest score in a sorted set that is still to come, or infinity.
function timers.nextIn(key)
  local first = redis.call('ZRANGEBYSCORE', key, '(' .. context.nowText, '+inf', 'WITHSCORES', 'LIMIT', '0', '1')
  return first[2] and first[2] + 0 or math.huge
end

function timers.next()
  return math.min(soonest, timers.nextIn(keys.timers))
end

return timers
