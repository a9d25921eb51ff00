-- tickets: lists tickets in number order. One filter picks the index, and the others thin the page.
--
-- Arguments  tidyFirst, to reply 'again' while lapsed claims have not been returned; after, the number
--            to start after; limit, the most to look at; state, queue, parent, label and group, each or ''
-- Replies    ok, then the next cursor or '', then each ticket | again | not_found

local filter = require 'ticket.store.filter'
local hashes = require 'ticket.store.hashes'
local index = require 'ticket.store.index'
local lapsed = require 'ticket.claims.lapsed'
local queues = require 'ticket.store.queues'
local reply = require 'core.store.reply'
local sequence = require 'ticket.store.sequence'
local text = require 'core.store.text'
local tickets = require 'ticket.store.tickets'

-- Returns the stored states that a filter's state stands for.
local function storedStates(state)
  if state == '' then return queues.STATES end
  return state == 'w' and 'wtb' or state
end

-- Returns, in order, the lowest numbers of several lists.
local function lowestOf(lists, limit)
  local all, lowest = {}, {}
  for _, numbers in ipairs(lists) do
    for _, number in ipairs(numbers) do all[#all + 1] = tonumber(number) end
  end
  table.sort(all)
  for i = 1, math.min(#all, limit) do lowest[i] = text.digits(all[i]) end
  return lowest
end

-- Returns the numbers to look at, and one more if there is another page.
local function candidates(args)
  local after, limit = args.after, args.limit + 1
  if args.group ~= '' then return index.numbersUnder(index.groupStem(args.group), after, limit) end
  if args.parent ~= '' then return index.numbersUnder(index.parentStem(args.parent), after, limit) end
  if args.label ~= '' then return index.numbersUnder(index.labelStem(args.label), after, limit) end

  local lists = {}
  for state in string.gmatch(storedStates(args.state), '.') do
    local numbers = filter.numbersInState(args.queue, state, after, limit)
    if numbers[1] then lists[#lists + 1] = numbers end
  end
  if lists[2] then return lowestOf(lists, limit) end
  return lists[1] or {}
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
    if ticket and string.find(storedStates(args.state), ticket.state, 1, true) then
      if filter.matches(ticket, args) then parts[#parts + 1] = tickets.view(ticket) end
      bytes = bytes + #(hashes.bodies.cache[number] or '')
    end
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
