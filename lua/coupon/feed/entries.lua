-- Reads entries of the feed. coupon/feed/events.lua describes the stream.

local keys = require 'coupon.gen.keys'
local text = require 'core.store.text'
local timed_view = require 'coupon.gen.timed_view'

local NO_NOTE = { '', '', '' }

-- Returns the fields of each part of an entry's value of that name, by the place of its event.
local function readNotes(values, name)
  local notes = {}
  for at = 5, #values, 2 do
    for _, part in ipairs(values[at] == name and text.split(values[at + 1], PART) or {}) do
      local fields = text.split(part, FIELD)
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
  local events = text.split(values[4], PART)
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

return { entryAfter = entryAfter, addViews = addViews }
