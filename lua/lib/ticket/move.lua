-- Moving tickets between states, with their indexes and counts.

local MAX_QUEUES, MAX_NUMBER = 1000, 999999999999
local nowText = now .. ''
local entries, deadlines = {}, {}
-- The scores and entries of new tickets, which are written before 'entries' is applied.
local fresh, freshCount = {}, 0

local function noteWaiting(q, number)
  local added = q.added
  if added then added[#added + 1], q.unsorted = number, true else q.added = { number } end
end

local function index(t, by)
  t.suffix = t.suffix or padded(t.number)
  local q, score = queueOf(t.queue), by > 0 and '0'
  local suffix = t.state .. t.suffix
  entries['s' .. suffix], entries[q.stem .. suffix] = score, score
  q[t.state], q.changed = q[t.state] + by, true
  if by > 0 and t.state == 'w' then noteWaiting(q, t.number) end
end

local function move(t, state)
  index(t, -1)
  if t.state == 'c' then t.deadline, deadlines[t.number] = '0', false end
  t.state, t.updated, t.changed = state, nowText, true
  index(t, 1)
end

local function setDeadline(t, deadline)
  t.deadline, t.changed = deadline .. '', true
  deadlines[t.number] = t.deadline
end

-- Returns a refusal if the sequence has no room for another queue.
local function admitQueue(s, name)
  local q = queueOf(name)
  if q.known then return end
  if s.queues >= MAX_QUEUES then return refuse('invalid', 'queue would be one more than the limit of ' .. MAX_QUEUES, 'queue') end
  q.known, s.queues, s.changed, entries['Q' .. name] = true, s.queues + 1, true, '0'
end

local function insert(number, state, queue, attempts, updated, result, body, parent, labels)
  local q, suffix, n = queueOf(queue), padded(number), freshCount
  put(bodies, number, body)
  -- As readState reads it, with no claim, worker or deadline.
  put(states, number, '\31\31\31' .. state .. FIELD .. queue .. FIELD .. attempts .. '\31\0310\31' .. updated .. FIELD .. result)
  fresh[n + 1], fresh[n + 2], fresh[n + 3], fresh[n + 4] = '0', 's' .. state .. suffix, '0', q.stem .. state .. suffix
  q[state], q.changed, freshCount = q[state] + 1, true, n + 4
  if state == 'w' then noteWaiting(q, number) end
  if parent ~= '' or labels ~= '' then
    for _, entry in ipairs(lookUpEntries({ parent = parent, labels = labels }, suffix)) do entries[entry] = '0' end
  end
end

-- An import must not bring a purged number back. With 'mark', the number becomes purged.
local function purged(number, mark)
  local place = number % 256 + 1
  local field = 'P' .. math.floor(number / 256)
  local block = get(main, field) or string.rep('0', 256)
  if not mark then return block == '*' or sub(block, place, place) == '1' end
  block = sub(block, 1, place - 1) .. '1' .. sub(block, place + 1)
  put(main, field, find(block, '0', 1, true) and block or '*')
end

-- Ends a claim that did not succeed. The ticket returns to its place while it has attempts left.
local function retry(t)
  local most = storedMeta.attempts
  move(t, t.ended ~= 'h' and most > 0 and tonumber(t.attempts) >= most and 'f' or 'w')
end

local function byNumberDescending(a, b)
  return tonumber(a) > tonumber(b)
end

-- Returns a queue's lowest-numbered waiting ticket. The index is written at
-- commit, so those that this batch has added are looked at beside it.
local function oldestWaiting(q)
  if q.w <= 0 then return end
  local stored
  while not stored and not q.exhausted do
    if not q.read or q.at > #q.read then
      q.read, q.at = numbersUnder(q.stem .. 'w', q.read and q.read[#q.read] or 0, q.demand or 4, {}), 1
      q.exhausted = #q.read == 0
    else
      stored = ticketOf(q.read[q.at])
      if not stored or stored.state ~= 'w' then stored, q.at = nil, q.at + 1 end
    end
  end
  local added = q.added or {}
  if q.unsorted then table.sort(added, byNumberDescending) end
  q.unsorted = false
  while #added > 0 and ticketOf(added[#added]).state ~= 'w' do table.remove(added) end
  local lowest = added[#added]
  return lowest and (not stored or byNumberDescending(stored.number, lowest)) and ticketOf(lowest) or stored
end
