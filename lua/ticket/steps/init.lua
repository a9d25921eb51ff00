-- init: makes the sequence, unless the same one exists.
--
-- Arguments  prefix; start, the first number; then maxAttempts, width, firstBackoff and maxBackoff, each or 0
-- Replies    ok (made) or replayed (the same again) | conflict | unavailable

local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local keys = require 'core.gen.keys'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'

-- The spec is what the sequence was made with, and these are its settings since any change.
local function hasNow(existing, args)
  for _, name in ipairs({ 'start', 'maxAttempts', 'width', 'firstBackoff', 'maxBackoff' }) do
    if tonumber(existing[name]) ~= args[name] then return false end
  end
  return true
end

local function run(args)
  local start = text.digits(args.start)
  local spec = start .. LIST .. text.digits(args.maxAttempts)
  local isExtended = args.width > 0 or args.firstBackoff > 0
  if isExtended then
    spec = table.concat({ spec, args.width, text.digits(args.firstBackoff), text.digits(args.maxBackoff) }, LIST)
  end
  local existing = sequence.find()
  local isSame = existing and existing.prefix == args.prefix and (existing.spec == spec or hasNow(existing, args))
  if isSame then return 'replayed' end
  if existing then return reply.refuse('conflict', 'the sequence exists with other settings') end
  if guard.full then return reply.FULL end

  local made = sequence.add()
  made.format = keys.FORMAT
  made.spec = spec
  made.prefix = args.prefix
  made.start = start
  made.maxAttempts = args.maxAttempts
  made.createdAt = context.nowText
  made.first = args.start
  made.next = args.start
  made.width = args.width
  made.firstBackoff = args.firstBackoff
  made.maxBackoff = args.maxBackoff
  made.changed = true
  if isExtended then sequence.extend(made) end
  return 'ok'
end

return { run = run }
