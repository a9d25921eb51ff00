-- First-in, first-out lines in the main hash. 'l<name>' is a line's record, and
-- 'l<name> FIELD <position>' is a slot with a waiter's id. A waiter that leaves makes a hole.
-- The waiter itself is the expiring field 'w<id>', in a layout of its program's.
--
-- 'Ends' is the highest position that an emptied line has reached. A new line starts there, so
-- that a position is never given twice, and a waiter that has lost its place can have it back.

local budget = require 'core.waiting.budget'
local codec = require 'core.gen.line_record'
local hash = require 'core.store.hash'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local text = require 'core.store.text'
local waiter_count = require 'core.waiting.waiter_count'

-- How many slots are fetched together.
local LOOK_AHEAD = 64
local HOLE_COST = 1 / 8
-- How far ahead of a line's head a waiter may rejoin. The holes between have to be walked again.
local MAX_GAP = 65536
local SLOT_PATTERN = '^l(.*)' .. FIELD .. '(%-?%d+)$'

local lines = records.new(main, 'l', codec, function(line) return line.length == 0 end)

-- What the fields of each line's slots start with.
local slotPrefixes = {}

-- Returns a line, which may be empty.
local function named(name)
  local line = records.find(lines, name) or records.add(lines, name)
  slotPrefixes[line] = slotPrefixes[line] or 'l' .. name .. FIELD
  return line
end

local function slot(line, position)
  return slotPrefixes[line] .. text.digits(position)
end

local function occupy(line, position, id)
  hash.put(main, slot(line, position), id)
  line.length = line.length + 1
  line.changed = true
  waiter_count.add(1)
  return position
end

local function highestEnd()
  return tonumber(hash.get(main, 'Ends') or 0) or 0
end

local function startIfEmpty(line)
  if line.length > 0 then return end
  line.head = highestEnd()
  line.tail = line.head
end

-- Adds a waiter at the back, and returns its position.
local function join(line, id)
  startIfEmpty(line)
  line.tail = line.tail + 1
  return occupy(line, line.tail - 1, id)
end

-- Reports whether a waiter can have a position that it once had. If a failover has lost its place,
-- the position may be another's by now.
local function canRejoin(line, position)
  startIfEmpty(line)
  return position < line.tail and line.head - position <= MAX_GAP and not hash.get(main, slot(line, position))
end

local function rejoin(line, id, position)
  line.head = math.min(line.head, position)
  return occupy(line, position, id)
end

-- Returns a waiter's place, where the first is 1. It can be too high by those ahead who have left.
local function placeOf(line, position)
  return math.min(position - line.head + 1, line.length)
end

-- Returns the line's name and the position if a field is a slot, and otherwise nil.
local function readSlot(field)
  local name, position = string.match(field, SLOT_PATTERN)
  return name, position and tonumber(position)
end

local function vacate(line, position)
  hash.drop(main, slot(line, position))
  line.length = line.length - 1
  line.changed = true
  waiter_count.add(-1)
  if line.length == 0 then
    line.head = line.tail
    if line.tail > highestEnd() then hash.put(main, 'Ends', text.digits(line.tail)) end
  elseif position == line.head then
    line.head = position + 1
  end
end

-- Returns the id of the first waiter, whose position is then line.head; or nil if the line is
-- empty or the budget is spent.
local function front(line)
  while line.length > 0 and budget.remains() do
    local field = slot(line, line.head)
    if main.cache[field] == nil then
      for position = line.head + 1, math.min(line.head + LOOK_AHEAD, line.tail) - 1 do
        hash.want(main, slot(line, position))
      end
    end
    local id = hash.get(main, field)
    if id then return id end
    line.head = line.head + 1
    line.changed = true
    budget.spend(HOLE_COST)
  end
  return nil
end

return {
  -- The pattern of the main hash's fields that hold lines and slots.
  FIELDS = 'l*',
  named = named,
  join = join,
  canRejoin = canRejoin,
  rejoin = rejoin,
  placeOf = placeOf,
  readSlot = readSlot,
  vacate = vacate,
  front = front,
}
