-- A campaign's waiting list: ids in order of their slots, which count from 0 and are never given twice.
--
-- The list is a tree in the hash 'reservations'. A leaf, '<gen>:0:<n>', lists the ids still in its 32 slots. Each
-- node above it has the number of ids under each of its 32 children. So joining, leaving from anywhere and an
-- exact position each read one node of every level, however long the list is. An empty node is not stored.

local commit = require 'core.store.commit'
local hash = require 'core.store.hash'
local stored = require('coupon.reservation.storage').hash
local text = require 'core.store.text'

local WIDTH = 32
-- This gives 34 billion slots.
local TOP = 6

local nodes = {}

local function encodeChanged()
  for field, node in pairs(nodes) do
    if node.changed then
      while node[#node] == '0' do node[#node] = nil end
      if node[1] then
        hash.put(stored, field, table.concat(node, LIST))
      else
        hash.drop(stored, field)
      end
    end
  end
end

commit.register({ stage = commit.ENCODE, save = encodeChanged })

local function fieldOf(gen, level, number)
  return gen .. ':' .. string.format('%d:', level) .. text.digits(number)
end

-- A node is a list of texts. Those past its end are '0'.
local function nodeAt(field)
  nodes[field] = nodes[field] or text.split(hash.get(stored, field) or '', LIST)
  return nodes[field]
end

-- The nodes over each leaf that the batch has used, by the leaf's field.
local paths = {}

-- Returns a slot's leaf, and for each level from 1 its 'node' and the 'child' in it that leads to the slot.
local function pathTo(gen, slot)
  local number = math.floor(slot / WIDTH)
  local leafField = fieldOf(gen, 0, number)
  if not paths[leafField] then
    local path = {}
    for level = 1, TOP do
      path[level] = { child = number % WIDTH + 1 }
      number = math.floor(number / WIDTH)
      path[level].field = fieldOf(gen, level, number)
      if not nodes[path[level].field] then hash.want(stored, path[level].field) end
    end
    for _, step in ipairs(path) do
      local unread = not nodes[step.field] and hash.get(stored, step.field)
      if unread and string.find(unread, '[^%d' .. LIST .. ']') then error('a waiting list is damaged') end
      step.node = nodeAt(step.field)
    end
    paths[leafField] = path
  end
  return nodeAt(leafField), paths[leafField]
end

local function count(path, change)
  for _, step in ipairs(path) do
    local node = step.node
    for child = #node + 1, step.child do node[child] = '0' end
    node[step.child] = text.digits(node[step.child] + change)
    node.changed = true
  end
end

local function placeIn(leaf, id)
  for place = 1, #leaf do
    if leaf[place] == id then return place end
  end
  return nil
end

local function countBefore(path)
  local before = 0
  for _, step in ipairs(path) do
    for child = 1, math.min(step.child - 1, #step.node) do before = before + step.node[child] end
  end
  return before
end

local waitlist = {}

function waitlist.add(gen, slot, id)
  local leaf, path = pathTo(gen, slot)
  leaf[#leaf + 1] = id
  leaf.changed = true
  count(path, 1)
end

-- The slot may be any of the id's leaf.
function waitlist.remove(gen, slot, id)
  local leaf, path = pathTo(gen, slot)
  table.remove(leaf, placeIn(leaf, id) or error('a reservation is missing from its waiting list'))
  leaf.changed = true
  count(path, -1)
end

-- Returns an id's position, where the first is 1; or nil.
function waitlist.positionOf(gen, slot, id)
  local leaf, path = pathTo(gen, slot)
  local place = placeIn(leaf, id)
  return place and countBefore(path) + place
end

-- Returns the first leaf that has ids, out of those that hold a slot or a later one; and its first slot. Or nil.
function waitlist.leafFrom(gen, slot)
  local leaf, path = pathTo(gen, slot)
  if leaf[1] then return leaf, slot - slot % WIDTH end
  local number = math.floor(slot / WIDTH)
  for level, step in ipairs(path) do
    number = math.floor(number / WIDTH)
    for child = step.child + 1, #step.node do
      if step.node[child] ~= '0' then return waitlist.leafFrom(gen, (number * WIDTH + child - 1) * WIDTH ^ level) end
    end
  end
  return nil
end

waitlist.LEAF_SLOTS = WIDTH

return waitlist
