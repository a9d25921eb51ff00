-- Fencing tokens and arrival numbers. The namespace's record 'meta' has the last one. They follow
-- the clock, so they keep rising even if that is lost.

local context = require 'core.store.context'
local digits = require('core.store.digits').format
local keys = require 'core.gen.keys'
local main = require('core.store.scope').main
local records = require 'core.store.records'

local metas = records.new(main, '', require 'lock.gen.meta_record')
local meta = records.find(metas, 'meta') or records.add(metas, 'meta', { format = keys.FORMAT, token = '0' })
local last = meta.token + 0

-- Returns the next one.
local function take()
  last = math.max(last + 1, context.micros)
  meta.token = digits(last)
  meta.changed = true
  return meta.token
end

-- Returns a number that no token so far exceeds, and that every later one does. It follows the clock too,
-- as a failover may have lost the latest tokens.
local function highestSoFar()
  return digits(math.max(last, context.micros - 1))
end

local function latest()
  return last
end

local function raiseTo(number)
  last = number
  meta.token = digits(last)
  meta.changed = true
end

return { take = take, highestSoFar = highestSoFar, latest = latest, raiseTo = raiseTo }
