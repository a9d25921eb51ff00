-- tickets: lists tickets in number order. One filter picks the index, and the others thin the page.
--
-- Arguments  tidyFirst, to reply 'again' while lapsed claims have not been returned; after, the number
--            to start after; limit, the most to look at; state, queue, parent and label, each or ''
-- Replies    ok, then the next cursor or '', then each ticket | again | not_found

local body_record = require 'ticket.gen.body_record'
local index = require 'ticket.index'
local lapsed = require 'ticket.lapsed'
local queues = require 'ticket.queues'
local reply = require 'core.reply'
local sequence = require 'ticket.sequence'
local text = require 'core.text'
local tickets = require 'ticket.tickets'

local function stemOf(queue, state)
  if queue == '' then return index.stateStem(state) end
  return index.queueStem(queue) .. state
end

-- Returns the numbers to look at, and one more if there is another page.
local function candidates(args)
  local after, limit = args.after, args.limit + 1
  if args.parent ~= '' then return index.numbersUnder(index.parentStem(args.parent), after, limit) end
  if args.label ~= '' then return index.numbersUnder(index.labelStem(args.label), after, limit) end
  if args.state ~= '' then return index.numbersUnder(stemOf(args.queue, args.state), after, limit) end

  local all, lowest = {}, {}
  for state in string.gmatch(queues.STATES, '.') do
    for _, number in ipairs(index.numbersUnder(stemOf(args.queue, state), after, limit)) do
      all[#all + 1] = tonumber(number)
    end
  end
  table.sort(all)
  for i = 1, math.min(#all, limit) do lowest[i] = text.digits(all[i]) end
  return lowest
end

local function hasLabel(ticket, label)
  local labels = body_record.decode(tickets.bodyText(ticket.number)).labels
  return string.find(text.LIST .. labels .. text.LIST, text.LIST .. label .. text.LIST, 1, true) ~= nil
end

local function run(args)
  local found, noSequence = sequence.find()
  if not found then return noSequence end
  if args.tidyFirst and lapsed.any() then return reply.AGAIN end

  local numbers, parts, bytes = candidates(args), { '' }, 0
  for i, number in ipairs(numbers) do
    if i > args.limit or bytes > tickets.WALK_BYTES then
      parts[1] = numbers[i - 1]
      break
    end
    local ticket = tickets.find(number)
    if ticket then bytes = bytes + #ticket.result end
    if ticket and (args.state == '' or ticket.state == args.state)
      and (args.queue == '' or ticket.queue == args.queue) then
      local view = tickets.view(ticket)
      bytes = bytes + #view
      -- With a parent, that picked the index, so the label is still to be checked.
      if args.parent == '' or args.label == '' or hasLabel(ticket, args.label) then parts[#parts + 1] = view end
    end
  end
  return reply.OK .. table.concat(parts, text.PART)
end

return { run = run }
