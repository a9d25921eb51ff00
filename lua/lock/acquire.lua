-- acquire: takes keys in order, queueing on the first that is busy. Asking again is the heartbeat.
--
-- Keys       see lib/lock/state.lua
-- Arguments  phase; the lease's secret; keys, sorted; ttl in ms; ms left to wait; the arrival
--            number from an earlier reply, or ''; owner; the parent's secret, or ''; receipt
-- Replies    ok or replayed, then secret, ms left, tokens and keys
--            | queued, then ms to the next poll, heartbeat deadline and arrival number
--            | busy | lock_order | lease_lost (the parent, or a replay) | key_reused | invalid | unavailable

function prefetch.acquire(_, secret, keys)
  want(main, 'l' .. secret)
  want(main, 'k' .. keys)
end

local function enter(l, parent, wait)
  local held = 0
  if parent ~= '' then
    local refusal
    held, refusal = nest(l, parent)
    if not held then return refusal end
  end
  for i = held + 1, #l.keys do
    local k = lockOf(l.keys[i])
    if taken(k) and taken(refresh(k.key)) and wait == '0' then return refuse('busy', 'a key is held or has a queue') end
  end
  if full then return FULL end
  leases[l.secret] = l
  if parent ~= '' then enrol(l) end
  for i = 1, held do hold(l, lockOf(l.keys[i]), lockOf(l.keys[i]).token) end
  proceed(l)
end

local function stillQueued(l)
  prolong(l, now + HEARTBEAT)
  -- Ask again when the holder would lapse, but the longer the queue, the less often.
  local k = lockOf(l.keys[#l.tokens + 1])
  local holder = k.holders[1] and leaseOf(k.holders[1])
  local soon = math.max(holder and holder.deadline - now + 1 or 0, 5 + math.floor(k.waiting / 2))
  if budget <= 0 then soon = 5 end -- dead waiters are still being cleared
  return 'queued' .. PART .. soon .. FIELD .. l.deadline .. FIELD .. l.number
end

define('acquire', 9, function(phase, secret, keys, ttl, wait, number, owner, parent, receipt)
  local l = live(secret)
  local first, reused = recall(receipt)
  if first or reused or phase == 'leave' or phase == 'abandon' then
    -- A lease with a receipt stays, as a retry may have collected it already.
    if l and first ~= secret then endLease(l) end
    handOff()
    if not first then return reused or refuse('busy') end
    l = sound(first)
    return l and 'replayed' .. PART .. leaseView(l) or refuse('lease_lost')
  end

  if l and #l.tokens < #l.keys then refresh(l.keys[#l.tokens + 1]) end
  if l and (find(l.marks, 'd', 1, true) or #l.tokens == #l.keys and not sound(secret)) then l = endLease(l) end
  if not l then
    l = { secret = secret, keys = split(keys, LIST), tokens = {}, ancestors = '', marks = 'a',
      channel = channel, owner = owner, number = number, ttl = tonumber(ttl), deadline = now + 1 }
    local refusal = enter(l, parent, wait)
    if refusal then return refusal end
  end
  if #l.tokens < #l.keys then return stillQueued(l) end
  prolong(l, now + l.ttl)
  remember(receipt, secret)
  return OK .. leaseView(l)
end)
