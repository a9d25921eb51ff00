-- Groups. One of a group's unfinished tickets has the turn, and the others are blocked, out of every claim's way.
-- A failed ticket is unfinished here, so it keeps the turn. So is a cancelled one that still has a claim.
-- The hash 'groups' has a record for each group with an unfinished ticket.
--
-- The turn is the lowest number's. Only an import can add a lower one, and it then takes the turn
-- as soon as the ticket that has it is not claimed. So a group never has two tickets claimed.

local hash = require 'core.store.hash'
local index = require 'ticket.store.index'
local keys = require 'ticket.gen.keys'
local records = require 'core.store.records'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

-- A damaged record gives nobody the turn, so it holds up its own group and no other.
local stored = records.new(hash.new(keys.groups), '', records.forgiving(require 'ticket.gen.group_record'))

-- By group, what the index in Redis does not show yet: the numbers that have 'joined', and how many have 'left'.
local changes = {}

local function changesOf(name)
  changes[name] = changes[name] or { joined = {}, left = 0 }
  return changes[name]
end

local function entryOf(name, number)
  return index.unfinishedStem(name) .. text.padded(number)
end

local groups = {}

function groups.want(name)
  hash.want(stored.hash, name)
end

function groups.find(name)
  return records.find(stored, name)
end

function groups.hasTurn(ticket)
  local group = groups.find(ticket.group)
  return group ~= nil and group.turn == ticket.number
end

local function lowestUnfinished(name)
  local own, lowest = changesOf(name), nil
  for _, numbers in ipairs({ index.numbersUnder(index.unfinishedStem(name), '0', own.left + 1), own.joined }) do
    for _, number in ipairs(numbers) do
      local hasLeft = index.set.scores[entryOf(name, number)] == false
      if not hasLeft and (not lowest or number + 0 < lowest + 0) then lowest = number end
    end
  end
  return lowest
end

-- Is quicker, for when the lowest has just left and the batch has changed nothing else of its group.
local function following(name, number)
  return index.numbersUnder(index.unfinishedStem(name), number, 1)[1]
end

-- Gives the turn to the lowest number, which may be nil, and returns its ticket. Returns nil if none is left,
-- or if that one is damaged: the group then stays blocked, as working on a later ticket would break its order.
local function passTurn(name, group, number)
  if not number then
    records.remove(stored, name)
    return nil
  end
  group.turn = number
  group.overtaken = false
  group.changed = true
  return tickets.findIntact(number)
end

-- Adds a new ticket. Returns the ticket that it has taken the turn from, if any.
function groups.join(ticket)
  local name, number = ticket.group, ticket.number
  sorted_set.put(index.set, entryOf(name, number), '0')
  table.insert(changesOf(name).joined, number)
  local group = groups.find(name)
  if not group then
    records.add(stored, name, { turn = number, overtaken = false, changed = true })
    return nil
  end
  if number + 0 > group.turn + 0 then return nil end
  local former = tickets.findIntact(group.turn)
  group.changed = true
  if former and tickets.hasClaim(former) then
    group.overtaken = true
    return nil
  end
  group.turn = number
  return former
end

-- Takes out a ticket that is done or cancelled. Returns the ticket that gets the turn from it, if any.
function groups.leave(ticket)
  local name = ticket.group
  sorted_set.remove(index.set, entryOf(name, ticket.number))
  local own, group = changesOf(name), groups.find(name)
  own.left = own.left + 1
  if not group or group.turn ~= ticket.number then return nil end
  if own.left == 1 and not own.joined[1] and not group.overtaken then
    return passTurn(name, group, following(name, ticket.number))
  end
  return passTurn(name, group, lowestUnfinished(name))
end

-- Is for a ticket whose claim has ended, and that is still unfinished. Returns the same as leave.
function groups.yield(ticket)
  local group = groups.find(ticket.group)
  if not (group and group.overtaken and group.turn == ticket.number) then return nil end
  local successor = passTurn(ticket.group, group, lowestUnfinished(ticket.group))
  return successor ~= ticket and successor or nil
end

return groups
