-- First-in, first-out lines in the main hash. 'l<name>' is a line's record, and
-- 'l<name> FIELD <position>' is a slot with a waiter's id. A waiter that leaves leaves a hole.

local budget = require 'core.budget'
local codec = require 'core.gen.line_record'
local hash = require 'core.hash'
local main = require('core.scope').main
local records = require 'core.records'
local text = require 'core.text'
local waiter_count = require 'core.waiter_count'

-- How many slots are fetched together.
local LOOK_AHEAD = 64
local HOLE_COST = 1 / 8

local lines = records.new(main, 'l', codec, function(line) return line.length == 0 end)

local function named(name)
  local line = records.find(lines, name) or records.add(lines, name)
  line.slotPrefix = line.slotPrefix or 'l' .. name .. text.FIELD
  return line
end

local function slot(line, position)
  return line.slotPrefix .. text.digits(position)
end

local function occupy(line, position, id)
  hash.put(main, slot(line, position), id)
  line.length = line.length + 1
  line.changed = true
  waiter_count.add(1)
  return position
end

-- Adds a waiter at the back, and returns its position.
local function join(line, id)
  line.tail = line.tail + 1
  return occupy(line, line.tail - 1, id)
end

-- Adds a waiter at the front, and returns its position, which may be negative.
local function joinAtFront(line, id)
  line.head = line.head - 1
  return occupy(line, line.head, id)
end

local function vacate(line, position)
  hash.drop(main, slot(line, position))
  line.length = line.length - 1
  line.changed = true
  waiter_count.add(-1)
  if line.length == 0 then
    line.head = line.tail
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

return { named = named, join = join, joinAtFront = joinAtFront, vacate = vacate, front = front }
