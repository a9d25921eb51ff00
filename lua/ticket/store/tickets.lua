-- Finding and showing tickets. A ticket in Lua is its state record, and its number as text.

local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local records = require 'core.store.records'
local sequence = require 'ticket.store.sequence'
local view_codec = require 'ticket.gen.ticket_view'

local stored = records.new(hashes.states, '', require 'ticket.gen.state_record')

local ZERO = string.byte('0')
local NOT_PADDED = 'id must have no leading zero, as the sequence does not pad its numbers'

-- Returns a ticket, or nil.
local function find(number)
  local ticket = records.find(stored, number)
  if ticket then ticket.number = number end
  return ticket
end

-- Is find for whoever walks tickets on others' behalf: a damaged one is passed over, and left to the audit.
local function findIntact(number)
  if not hash.get(hashes.states, number) then return nil end
  local intact, ticket = pcall(find, number)
  return intact and ticket or nil
end

-- Returns the ticket of an id, or nil and a refusal.
local function findById(prefix, number)
  local found, noSequence = sequence.find()
  if not found then return nil, noSequence end
  if prefix ~= found.prefix then
    return nil, require('core.store.reply').refuse('invalid', 'id must be ' .. found.prefix .. ' and a number', 'id')
  end
  if string.byte(number) == ZERO then
    if found.width == 0 then return nil, require('core.store.reply').refuse('invalid', NOT_PADDED, 'id') end
    number = string.match(number, '[1-9]%d*')
  end
  local ticket = find(number)
  if not ticket then return nil, 'not_found' .. PART .. 'no such ticket' end
  return ticket
end

-- A cancelled ticket can have one too: see ticket/lifecycle/cancelled.lua.
local function hasClaim(ticket)
  return ticket.deadline ~= '0'
end

-- Reports whether a worker has collected a ticket under a secret, and that claim is neither ended nor cancelled.
local function isHeldUnder(ticket, secret)
  return ticket.claim == secret and (ticket.ended == '' or ticket.ended == 'p')
end

-- Returns the text of a ticket's body, or '' if it has none.
local function bodyText(number)
  return hash.get(hashes.bodies, number) or ''
end

-- Has the batch find a new ticket, which the caller stores.
local function add(ticket)
  records.add(stored, ticket.number, ticket)
end

local function remove(ticket)
  records.remove(stored, ticket.number)
  hash.drop(hashes.bodies, ticket.number)
end

-- 'progress', if given, is shown in place of the ticket's present state.
local function view(ticket, progress)
  local settings = sequence.find()
  return view_codec.encode(progress or ticket, settings.prefix, ticket.number, settings.width, bodyText(ticket.number))
end

return {
  -- A step that walks tickets stops once it has read this many bytes of them.
  WALK_BYTES = 1048576,
  find = find,
  findIntact = findIntact,
  findById = findById,
  hasClaim = hasClaim,
  isHeldUnder = isHeldUnder,
  bodyText = bodyText,
  add = add,
  remove = remove,
  view = view,
}
