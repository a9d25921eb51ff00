-- examine: the audit's check of a stretch of one state's index.
--
-- Arguments  state; after, the number to start after; limit, the most to look at
-- Replies    ok, then the stretch, then each problem | not_found

local NAMES = require 'ticket.store.state_names'
local body_record = require 'ticket.gen.body_record'
local hash = require 'core.store.hash'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local keys = require 'ticket.gen.keys'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local stretch_view = require 'ticket.gen.stretch_view'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

local function flawInGroup(ticket)
  local group = require('ticket.lifecycle.groups').find(ticket.group)
  if not group then return 'is in a group that has no record' end
  local lowest = index.numbersUnder(index.unfinishedStem(ticket.group), '0', 1)[1]
  if group.turn ~= lowest and not group.overtaken then return 'is in a group whose oldest ticket lacks the turn' end
  local hasTurn = group.turn == ticket.number
  if ticket.state == 'b' and hasTurn then return "is blocked, though it has its group's turn" end
  if ticket.state == 'b' or ticket.state == 'f' or hasTurn then return nil end
  return "can be claimed out of its group's order"
end

-- Returns what is wrong with a ticket, or nil. It raises an error if a record is damaged.
local function flawOf(counters, number, state)
  local ticket, bodyText = tickets.find(number), tickets.bodyText(number)
  if not ticket or bodyText == '' then return 'has no record' end
  if ticket.state ~= state then return 'is indexed as ' .. NAMES[state] .. ' but is not' end
  if tonumber(number) < tonumber(counters.first) or tonumber(number) >= counters.next then
    return 'is outside the numbers given out'
  end
  local hasClaim = state == 'c' or tickets.hasClaim(ticket)
  if hasClaim and not redis.call('ZSCORE', keys.deadlines, number) then
    return 'has a claim that would never lapse'
  end

  local body = body_record.decode(bodyText)
  local entries = index.lookUpEntries(number, body.parent, body.labels, ticket.group)
  if state == 't' then entries[#entries + 1] = index.delayEntry(ticket) end
  if state == 'x' and hasClaim then entries[#entries + 1] = index.CANCELLED_STEM .. text.padded(number) end
  local isUnfinished = ticket.group ~= '' and (hasClaim or state ~= 'd' and state ~= 'x')
  if isUnfinished then entries[#entries + 1] = index.unfinishedStem(ticket.group) .. text.padded(number) end
  entries[#entries + 1] = index.queueStem(ticket.queue) .. state .. text.padded(number)
  for _, entry in ipairs(entries) do
    if not redis.call('ZSCORE', keys.index, entry) then return 'is missing from an index' end
  end
  if body.key ~= '' and not hash.get(hashes.receipts, body.key) then return 'has lost its receipt' end
  if body.fingerprint ~= '' and hash.get(hashes.receipts, 'f' .. body.fingerprint) ~= number then
    return 'has lost its fingerprint'
  end
  if state == 't' and (counters.dueAt == 0 or counters.dueAt > ticket.notBefore + 0) then
    return 'has a delay that would not end in time'
  end
  return isUnfinished and flawInGroup(ticket) or nil
end

local function run(args)
  local counters, noSequence = sequence.find()
  if not counters then return noSequence end
  local parts, count, last, bytes = { '' }, 0, '0', 0
  for _, number in ipairs(index.numbersUnder(index.stateStem(args.state), args.after, args.limit)) do
    local readable, flaw = pcall(flawOf, counters, number, args.state)
    if not readable then flaw = 'has a damaged record' end
    if flaw then parts[#parts + 1] = counters.prefix .. number .. ' ' .. flaw end
    count = count + 1
    last = number
    bytes = bytes + #tickets.bodyText(number)
    if bytes > tickets.WALK_BYTES then break end
  end
  parts[1] = stretch_view.encode(count, last)
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
