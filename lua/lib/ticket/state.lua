-- One sequence and its tickets.
--
-- KEYS[2] hash: 'meta'; 'q<queue>' its counts by state; the lines of waiting claims;
--         'P<block>' a 1 for each purged number in a block of 256, or * once they all are
-- KEYS[5] hash: number -> what never changes, the payload last
-- KEYS[6] hash: number -> its state and claim
-- KEYS[7] sorted set, by text: 'Q<queue>'; and with the padded number appended,
--         's<state>', 'q<queue> FIELD <state>', 'p<parent> FIELD' and 'l<label> FIELD'
-- KEYS[8] sorted set: claimed numbers, scored by deadline
-- KEYS[9] hash: digest of an idempotency key -> request digest and number; 'f<fingerprint>' -> number
--
-- Always: tickets + purged + gaps = next - first. Only an import makes gaps.

local bodies, states, receipts = hash(KEYS[5]), hash(KEYS[6]), hash(KEYS[9])
local INDEX, DEADLINES = KEYS[7], KEYS[8]

local META = { 'format', 'spec', 'prefix',
  'start', 'attempts', 'created', 'first', 'next', 'gaps', 'purged', 'queues', numbers = 4 }
local BODY = { 'origin', 'key', 'fingerprint', 'createdAt', 'parent', 'labels', 'payload', numbers = 8 }
-- The states: w(aiting), c(laimed), d(one), f(ailed) and x (cancelled).
local COUNTS = { 'w', 'c', 'd', 'f', 'x', numbers = 1 }
-- A step that walks tickets stops once it has read this much of them.
local STEP_BYTES = 1048576
local NO_SEQUENCE = refuse('not_found', 'no such sequence; create it first')

want(main, 'meta')

local storedMeta
local function sequence()
  if storedMeta == nil then
    local text = get(main, 'meta')
    storedMeta = text and decode(text, META)
  end
  return storedMeta
end

local queues, tickets = {}, {}

local function queueOf(name)
  local q = queues[name]
  if not q then
    local text = get(main, 'q' .. name)
    q = decode(text or '', COUNTS)
    q.name, q.stem, q.known = name, 'q' .. name .. FIELD, text and true
    queues[name] = q
  end
  return q
end

-- 'claim' and 'ended' outlive a claim, so that ending it the same way again is harmless.
-- 'ended' is h while a ticket is handed to a waiter that has not collected it.
local function readState(number, text)
  local claim, ended, ttl, state, queue, attempts, worker, deadline, updated, result = unpack(split(text, FIELD))
  return { number = number, claim = claim, ended = ended, ttl = ttl, state = state, queue = queue,
    attempts = attempts, worker = worker, deadline = deadline, updated = updated, result = result }
end

local function ticketOf(number)
  local t = tickets[number]
  if t then return t end
  local text = get(states, number)
  tickets[number] = text and readState(number, text)
  return tickets[number]
end

-- Returns the ticket of an id, or nil and a refusal.
local function ticketNamed(prefix, number)
  local s = sequence()
  if not s then return nil, NO_SEQUENCE end
  if prefix ~= s.prefix then return nil, refuse('invalid', 'id must be ' .. s.prefix .. ' and a number', 'id') end
  local t = ticketOf(number)
  return t, not t and refuse('not_found', 'no such ticket')
end

local function publicState(t)
  return t.state .. FIELD .. t.queue .. FIELD .. t.attempts .. FIELD .. t.worker .. FIELD ..
    t.deadline .. FIELD .. t.updated .. FIELD .. t.result
end

local function ticketView(t, public)
  return storedMeta.prefix .. FIELD .. t.number .. FIELD .. (public or publicState(t)) .. FIELD .. (get(bodies, t.number) or '')
end

local function lookUpEntries(body, suffix)
  local entries = split(body.labels, LIST)
  for i = 1, #entries do entries[i] = 'l' .. entries[i] .. FIELD .. suffix end
  if body.parent ~= '' then entries[#entries + 1] = 'p' .. body.parent .. FIELD .. suffix end
  return entries
end

-- Appends the numbers under an index stem that follow 'after', in order.
local function numbersUnder(stem, after, limit, numbers)
  for _, entry in ipairs(call('ZRANGEBYLEX', INDEX, '(' .. stem .. padded(after), '(' .. stem .. ':', 'LIMIT', 0, limit)) do
    numbers[#numbers + 1] = string.match(entry, '[1-9]%d*', #stem + 1)
  end
  return numbers
end

local function queueNames()
  local names = call('ZRANGEBYLEX', INDEX, '[Q', '(R')
  for i = 1, #names do
    names[i] = sub(names[i], 2)
    want(main, 'q' .. names[i])
  end
  return names
end

-- A reader that sees lapsed claims is sent to have them returned first.
local function overdue(patient)
  return patient == '1' and #call('ZRANGEBYSCORE', DEADLINES, '-inf', now, 'LIMIT', 0, 1) > 0
end
