-- Finding and showing tickets. A ticket in Lua is its state record, and its number as text.

local hash = require 'core.hash'
local hashes = require 'ticket.hashes'
local records = require 'core.records'
local sequence = require 'ticket.sequence'
local view_codec = require 'ticket.gen.ticket_view'

local stored = records.new(hashes.states, '', require 'ticket.gen.state_record')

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
    return nil, require('core.reply').refuse('invalid', 'id must be ' .. found.prefix .. ' and a number', 'id')
  end
  local ticket = find(number)
  if not ticket then return nil, 'not_found\29no such ticket' end
  return ticket
end

-- Returns the text of a ticket's body, or '' if it has none.
local function bodyText(number)
  return hash.get(hashes.bodies, number) or ''
end

local function remove(ticket)
  records.remove(stored, ticket.number)
  hash.drop(hashes.bodies, ticket.number)
end

-- 'progress', if given, is shown in place of the ticket's present state.
local function view(ticket, progress)
  return view_codec.encode(progress or ticket, sequence.find().prefix, ticket.number, bodyText(ticket.number))
end

return {
  -- A step that walks tickets stops once it has read this many bytes of them.
  WALK_BYTES = 1048576,
  find = find,
  findIntact = findIntact,
  findById = findById,
  bodyText = bodyText,
  remove = remove,
  view = view,
}
