-- The chores of a namespace of locks: see core/waiting/maintenance.lua. The timer 'k<key>' is for a key
-- that is free and has a queue, and 'B<id>' is for a bundle.

local handoff = require 'lock.granting.handoff'
local keys = require 'lock.gen.keys'
local timers = require 'core.waiting.timers'

local function fire(letter, name)
  if letter == 'k' then handoff.reconsider(name) end
  if letter == 'B' then require('lock.lease.bundles').check(name) end
end

local function visit(field)
  handoff.findLive(string.sub(field, 2))
end

local function nextDue()
  return timers.nextIn(keys.deadlines)
end

return { fire = fire, visit = visit, nextDue = nextDue }
