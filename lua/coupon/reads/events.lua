-- events: reads the feed. coupon/events.lua describes the stream.
--
-- Arguments  after, the number to start after, or nil for the oldest event kept; limit;
--            overlap, to put the event of that number first, if it is kept
-- Replies    ok, then the stretch of the feed from there on, then each timed event | cursor_expired.
--            There may be fewer than the limit, if they are large.

local feed_view = require 'coupon.gen.feed_view'
local keys = require 'coupon.gen.keys'
local meta = require 'coupon.meta'
local reply = require 'core.reply'
local text = require 'core.text'
local timed_view = require 'coupon.gen.timed_view'

local NO_NOTE = { '', '', '' }

-- Returns the fields of each part of an entry's value of that name, by the place of its event.
local function readNotes(values, name)
  local notes = {}
  for at = 5, #values, 2 do
    for _, part in ipairs(values[at] == name and text.split(values[at + 1], text.PART) or {}) do
      local fields = text.split(part, text.FIELD)
      notes[tonumber(fields[1])] = fields
    end
  end
  return notes
end

-- Returns the events of the entry that has the one after a number, the number before the entry's
-- first, and the entry's values. Returns nil if that event is missing.
local function entryAfter(number)
  local entry = redis.call('XRANGE', keys.events, text.digits(number + 1) .. '-0', '+', 'COUNT', '1')[1]
  if not entry then return nil end
  local id, values = entry[1], entry[2]
  local events = text.split(values[4], text.PART)
  local base = tonumber(string.match(id, '%d+')) - #events
  if base > number then return nil end
  return events, base, values
end

-- Adds the views of an entry's events from one place to another.
local function addViews(parts, events, values, from, to)
  local at, authors, allTerms, terms = values[2], readNotes(values, 'authors'), readNotes(values, 'terms'), NO_NOTE
  for i = 1, to do
    terms = allTerms[i] or terms
    if i >= from then
      local author = authors[i] or NO_NOTE
      parts[#parts + 1] = timed_view.encode(at, author[2], author[3], terms[2], terms[3], events[i])
    end
  end
end

local function run(args)
  local counters = meta()
  local after = args.after or counters.trimmed
  if after < counters.trimmed then
    return reply.refuse('cursor_expired', 'events up to ' .. counters.trimmed .. ' have been trimmed')
  end
  if after > counters.events then
    local message = 'the feed ends at ' .. counters.events .. ', before this cursor; Redis may have lost data'
    return reply.refuse('cursor_expired', message)
  end

  local last = math.min(after + args.limit, counters.events)
  if args.overlap and after > counters.trimmed then after = after - 1 end
  local parts = { feed_view.encode(after, counters.events) }
  local bytes = 0
  while after < last and bytes < reply.PAGE_BYTES do
    local events, base, values = entryAfter(after)
    if not events then
      if #parts > 1 then break end
      return reply.refuse('cursor_expired', 'event ' .. (after + 1) .. ' is missing from the feed')
    end
    addViews(parts, events, values, after - base + 1, math.min(#events, last - base))
    bytes = bytes + #values[4]
    after = base + #events
  end
  return reply.OK .. table.concat(parts, text.PART)
end

return { run = run }
