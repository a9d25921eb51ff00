-- Returns the record 'Roll' of the main hash: what the scope knows of its processes as a whole.
--
-- Redis cannot tell its own outage from the death of every process that had waiters. So after such
-- a silence they all get a grace, in which none lapses and none of their waiters is served. The grace
-- ends as soon as each has caught up. One silence gets one grace, which bounds what the dead can cost.
--
-- Once one process has come back, the silence is known to have been an outage, and the others get longer.
-- Clients can hear of a failover seconds apart.

local context = require 'core.store.context'
local main = require('core.store.scope').main
local records = require 'core.store.records'

-- After a short silence a grace is shorter too, so that the two together come to 3 s.
local GRACE_PAST_SILENCE = 500
local CONFIRMED_GRACE = 6000
-- An outage of 30 s, and the time to notice that it has ended.
local LONGEST_SILENCE = 40000

local function isEmpty(roll)
  return roll.active <= 0 and roll.cursor == ''
end

local stored = records.new(main, '', records.forgiving(require 'core.gen.roll_record'), isEmpty)

local function beginGrace(roll, silence)
  roll.silentFrom = roll.heardAt
  roll.graceFrom = context.now
  roll.graceUntil = context.now + math.min(silence + GRACE_PAST_SILENCE, context.HEARTBEAT)
  roll.confirmed = false
  roll.awaited = roll.active
  roll.graced = true
  roll.changed = true
end

-- Besides its fields the record has 'confirmedUntil', and 'pausedUntil': whichever end of the grace comes next.
local function load()
  local roll = records.find(stored, 'Roll') or records.add(stored, 'Roll')
  local silence = context.now - roll.heardAt
  if roll.active > 0 and not roll.graced and silence > context.SILENCE and silence <= LONGEST_SILENCE then
    beginGrace(roll, silence)
  end
  roll.confirmedUntil = roll.graceFrom + CONFIRMED_GRACE
  roll.pausedUntil = roll.confirmed and roll.graceUntil <= context.now and roll.confirmedUntil or roll.graceUntil
  if roll.awaited > 0 and roll.pausedUntil <= context.now then
    roll.awaited = 0
    roll.changed = true
  end
  return roll
end

return function()
  return stored.byId.Roll or load()
end
