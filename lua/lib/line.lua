-- FIFO lines in the main hash: 'l<name>' holds a line's ends and length, and
-- 'l<name> FIELD <position>' the id of the waiter there. Leaving leaves a hole.

local LINE = { 'head', 'tail', 'length', numbers = 1 }
local LOOK_AHEAD = 64

-- How much serving is left to this batch. It is twice what a batch can admit,
-- which is why a line drains under full load.
local budget = 256

local lines, total, totalChanged = {}, nil, false

want(main, 'standing')

-- Returns how many places are taken in all the lines together.
local function standing()
  total = total or tonumber(get(main, 'standing') or 0)
  return total
end

local function lineOf(name)
  local line = lines[name]
  if not line then
    line = decode(get(main, 'l' .. name) or '', LINE)
    line.field = 'l' .. name
    line.slot = line.field .. FIELD
    lines[name] = line
  end
  return line
end

-- Adds a waiter at the back, or at the front, where its position may be negative.
local function join(line, id, atFront)
  local position = atFront and line.head - 1 or line.tail
  if atFront then line.head = position else line.tail = position + 1 end
  put(main, line.slot .. position, id)
  line.length, line.changed = line.length + 1, true
  total, totalChanged = standing() + 1, true
  return position
end

local function vacate(line, position)
  drop(main, line.slot .. position)
  line.length, line.changed = line.length - 1, true
  total, totalChanged = standing() - 1, true
  if line.length == 0 then
    line.head = line.tail
  elseif position == line.head then
    line.head = position + 1
  end
end

-- Returns the id at the front, which is at line.head; or nil if the line is
-- empty or the budget is spent.
local function front(line)
  while line.length > 0 and budget > 0 do
    local field = line.slot .. line.head
    if main.cache[field] == nil then
      for position = line.head + 1, math.min(line.head + LOOK_AHEAD, line.tail) - 1 do
        want(main, line.slot .. position)
      end
    end
    local id = get(main, field)
    if id then return id end
    line.head, line.changed, budget = line.head + 1, true, budget - 0.125
  end
end

-- The reply to a caller that must go on waiting. With more to serve, it asks for a prompt return.
local function queued()
  return budget > 0 and 'queued' or 'queued' .. PART .. 10
end

local function saveLines()
  if totalChanged and total > 0 then put(main, 'standing', total) elseif totalChanged then drop(main, 'standing') end
  for _, line in pairs(lines) do
    if line.changed then
      if line.length > 0 then put(main, line.field, encode(line, LINE)) else drop(main, line.field) end
    end
  end
end
