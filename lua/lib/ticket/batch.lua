-- Waiting claims, and what happens around the steps of every ticket batch.
--
-- A waiting claim is 'w<secret>' among the temporary records. A ticket handed
-- to it is noted as 'o<secret>', and is its own only until its heartbeat
-- deadline, at no cost in attempts, unless it collects it.

local WAITER = { 'channel', 'position', 'deadline', numbers = 2 }
local LAPSE_LIMIT = 200

local prefetch, backlog = {}, false

local function serveLine(q)
  if standing() == 0 then return end
  local line = lineOf(q.name .. LIST)
  while true do
    local secret = front(line)
    if not secret then return end
    local text = get(temporary, 'w' .. secret)
    local w = text and decode(text, WAITER)
    if w and w.deadline > now and w.position == line.head then
      local t = not backlog and oldestWaiting(q)
      if not t then return end
      move(t, 'c')
      t.claim, t.ended, t.worker = secret, 'h', ''
      setDeadline(t, w.deadline)
      keep('o' .. secret, t.number, w.deadline)
      wake(w.channel, secret)
    end
    if w and w.position == line.head then forget('w' .. secret) end
    vacate(line, line.head)
    budget = budget - 1
  end
end

local function begin()
  sweepTemporary()
  local lapsed = call('ZRANGEBYSCORE', DEADLINES, '-inf', now, 'LIMIT', 0, LAPSE_LIMIT + 1)
  -- Until every lapsed ticket is back, the lowest-numbered one is not known.
  backlog = #lapsed > LAPSE_LIMIT
  for _, number in ipairs(lapsed) do want(states, number) end
  for _, number in ipairs(lapsed) do
    local t = sequence() and ticketOf(number)
    if t and t.state == 'c' then
      retry(t)
      t.claim, t.ended = '', ''
    else
      deadlines[number] = false
    end
  end
end

local function finish()
  local touched = {}
  for _, q in pairs(queues) do touched[#touched + 1] = q.added and q or nil end
  for _, q in ipairs(touched) do serveLine(q) end

  local s = storedMeta
  for name, q in pairs(queues) do
    if q.changed and q.w + q.c + q.d + q.f + q.x > 0 then
      put(main, 'q' .. name, encode(q, COUNTS))
    elseif q.changed then
      drop(main, 'q' .. name)
      s.queues, s.changed, entries['Q' .. name] = s.queues - 1, true, false
    end
  end
  if s and s.changed then put(main, 'meta', encode(s, META)) end
  for number, t in pairs(tickets) do
    if t and t.changed then put(states, number, t.claim .. FIELD .. t.ended .. FIELD .. t.ttl .. FIELD .. publicState(t)) end
  end
  callInChunks('ZADD', INDEX, fresh)
  saveScores(INDEX, entries)
  saveScores(DEADLINES, deadlines)
  saveLines()
  saveTemporary()
end
