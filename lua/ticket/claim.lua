-- claim: takes a queue's lowest-numbered waiting ticket, or waits in line for one.
--
-- Keys       see lib/ticket/state.lua and batch.lua
-- Arguments  phase; the claim's secret; queue; worker; ttl in ms; ms left to wait; receipt
-- Replies    ok or replayed, then secret and ms left, then the ticket | ok alone (none)
--            | ok, then 'again' (lapsed claims are still being returned) | queued
--            | not_found | key_reused | lease_lost (replay of an ended claim) | unavailable

function prefetch.claim(_, _, queue)
  local q = queueOf(queue)
  q.demand = (q.demand or 0) + 1
end

local function claimView(t)
  return t.claim .. FIELD .. (t.deadline - now) .. PART .. ticketView(t)
end

local function under(secret, number)
  local t = number and ticketOf(number)
  return t and t.state == 'c' and t.claim == secret and tonumber(t.deadline) > now and t
end

local function leaveLine(line, secret)
  local text = get(temporary, 'w' .. secret)
  if not text then return end
  forget('w' .. secret)
  vacate(line, decode(text, WAITER).position)
end

local function waitInLine(line, secret)
  local text = get(temporary, 'w' .. secret)
  if full and not text then return FULL end
  -- One whose ticket was cancelled before it could collect it has had its turn, and goes to the front.
  local w = text and decode(text, WAITER) or { channel = channel, position = join(line, secret, get(temporary, 'o' .. secret)) }
  w.deadline = now + HEARTBEAT
  keep('w' .. secret, encode(w, WAITER), w.deadline)
  return backlog and 'queued' .. PART .. 10 or queued()
end

define('claim', 7, function(phase, secret, queue, worker, ttl, wait, receipt)
  if not sequence() then return NO_SEQUENCE end
  local q, line = queueOf(queue), lineOf(queue .. LIST)
  local first, reused = recall(receipt)
  if not (first or reused or phase == 'leave' or phase == 'abandon') then serveLine(q) end
  local t = phase ~= 'arrive' and under(secret, get(temporary, 'o' .. secret))

  if first or reused or phase == 'leave' or phase == 'abandon' then
    leaveLine(line, secret)
    if t and t.ended == 'h' then move(t, 'w') end
    if not first then return reused or t and t.state == 'c' and OK .. claimView(t) or 'ok' end
    t = under(unpack(split(first, FIELD)))
    return t and 'replayed' .. PART .. claimView(t) or refuse('lease_lost')
  end

  if not t then
    t = line.length == 0 and not backlog and oldestWaiting(q)
    if not t and wait ~= '0' then return waitInLine(line, secret) end
    if not t then return (backlog or line.length > 0 and budget <= 0) and OK .. 'again' or 'ok' end
    if full then return FULL end
    move(t, 'c')
    t.claim, t.ended = secret, 'h'
  end
  -- If this reply is lost, the next poll must find the same ticket.
  if phase == 'poll' then keep('o' .. secret, t.number, now + ttl) end
  if t.ended == 'h' then t.attempts = (t.attempts + 1) .. '' end
  t.ended, t.worker, t.ttl = '', worker, ttl
  setDeadline(t, now + ttl)
  remember(receipt, secret .. FIELD .. t.number)
  return OK .. claimView(t)
end)
