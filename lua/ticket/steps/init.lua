-- init: makes the sequence, unless the same one exists.
--
-- Arguments  prefix; start, the first number; then maxAttempts, width, firstBackoff and maxBackoff, each or 0
-- Replies    ok (made) or replayed (the same again) | conflict | unavailable

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local keys = require 'core.gen.keys'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local skipping = require 'ticket.store.skipping'
local text = require 'core.store.text'

local SETTINGS = { 'start', 'maxAttempts', 'width', 'firstBackoff', 'maxBackoff' }

-- Takes the step's arguments, or a sequence.
local function specOf(settings)
  local values = {}
  for i, name in ipairs(SETTINGS) do values[i] = text.digits(tonumber(settings[name])) end
  return table.concat(values, LIST)
end

local function run(args)
  local spec = specOf(args)
  local existing = sequence.find()
  -- A sequence's own spec is what it was made with. Its settings may have been changed since.
  local isSame = existing and existing.prefix == args.prefix and (existing.spec == spec or specOf(existing) == spec)
  if isSame then return 'replayed' end
  if existing then return reply.refuse('conflict', 'the sequence exists with other settings') end
  if guard.full then return reply.FULL end

  local made = sequence.add()
  made.format = keys.FORMAT
  made.spec = spec
  made.prefix = args.prefix
  made.start = text.digits(args.start)
  made.maxAttempts = text.digits(args.maxAttempts)
  made.createdAt = context.nowText
  made.first = made.start
  made.next = args.start
  made.width = args.width
  made.firstBackoff = args.firstBackoff
  made.maxBackoff = args.maxBackoff
  made.changed = true
  skipping.resume(made)
  return 'ok'
end

return { run = run }
