-- Taking keys in order, and handing each to the head of its queue.

-- How many keys of dead leases one batch may clear away: as many as it can take.
-- Waiters' polls carry on from there.
local budget = 256
local lastToken, freed, deadlines = nil, {}, {}

-- Tokens follow the clock, so they keep rising even if the counter is lost.
local function nextToken()
  lastToken = lastToken or tonumber(sub(get(main, 'meta') or '', #(FORMAT .. FIELD) + 1)) or 0
  lastToken = math.max(lastToken + 1, micros)
  return digits(lastToken)
end

local function prolong(l, deadline)
  l.deadline, l.changed, deadlines[l.secret] = deadline, true, deadline
end

local function entryOf(l)
  return l.keys[#l.tokens + 1] .. FIELD .. l.number .. FIELD .. l.secret
end

local function hold(l, k, token)
  k.token, k.changed, l.changed = token, true, true
  k.holders[#k.holders + 1], l.tokens[#l.tokens + 1] = l.secret, token
end

local function taken(k)
  return #k.holders > 0 or k.waiting > 0
end

-- Takes as many further keys as are free, and queues on the first that is not.
-- Returns whether the lease now holds them all.
local function proceed(l)
  for i = #l.tokens + 1, #l.keys do
    local k = lockOf(l.keys[i])
    if taken(k) then
      if l.number == '' then l.number = nextToken() end
      call('ZADD', QUEUE, 0, entryOf(l))
      k.waiting, k.changed = k.waiting + 1, true
      if #k.holders == 0 then freed[#freed + 1] = k end
      return false
    end
    hold(l, k, nextToken())
  end
  return true
end

local function without(list, item)
  for i = #list, 1, -1 do
    if list[i] == item then table.remove(list, i) end
  end
  return list
end

local function rootOf(l)
  return string.match(l.ancestors, '^[^\30]+') or l.secret
end

local function nestedUnder(root)
  return split(get(main, 'f' .. root) or '', LIST)
end

-- The inner leases of a lost one keep their keys until their own deadlines,
-- which their holders are counting on, but can no longer be renewed.
local function doomInner(l)
  for _, secret in ipairs(nestedUnder(rootOf(l))) do
    local inner = leaseOf(secret)
    if inner and find(inner.ancestors, l.secret, 1, true) then inner.marks, inner.changed = inner.marks .. 'd', true end
  end
end

local function endLease(l, lost)
  if #l.tokens < #l.keys and call('ZREM', QUEUE, entryOf(l)) == 1 then
    local k = lockOf(l.keys[#l.tokens + 1])
    k.waiting, k.changed = math.max(k.waiting - 1, 0), true
  end
  for i = #l.tokens, 1, -1 do
    local k = lockOf(l.keys[i])
    k.changed = true
    if #without(k.holders, l.secret) == 0 and k.waiting > 0 then freed[#freed + 1] = k end
  end
  if lost then
    budget = budget - #l.keys
    doomInner(l)
  end
  if l.ancestors ~= '' then
    local field, rest = 'f' .. rootOf(l), concat(without(nestedUnder(rootOf(l)), l.secret), LIST)
    if rest == '' then drop(main, field) else put(main, field, rest) end
  end
  leases[l.secret], deadlines[l.secret] = false, false
  drop(main, 'l' .. l.secret)
end

-- Returns a lease if it is live, and clears it away if it has lapsed.
local function live(secret)
  local l = leaseOf(secret)
  if l and l.deadline <= now then return endLease(l, true) end
  return l
end

local function promote(k)
  local entry = queueOf(k.key, 1)[1]
  if not entry then
    k.waiting, k.changed = 0, true
    return
  end
  local l = live(secretIn(entry))
  if call('ZREM', QUEUE, entry) == 1 then k.waiting, k.changed = k.waiting - 1, true end
  if not l then return end
  hold(l, k, nextToken())
  -- The deadline stays that of the heartbeat, in case the waiter has just died.
  -- It also tells the waiter which of its entries this message is about.
  if proceed(l) then wake(l.channel, l.secret .. FIELD .. l.deadline .. FIELD .. concat(l.tokens, LIST)) end
end

local function handOff()
  while #freed > 0 do
    local k = table.remove(freed)
    repeat
      if #k.holders > 0 or k.waiting <= 0 then break end
      promote(k)
    until budget <= 0
  end
end

-- Clears a key's lapsed holders and hands it on.
local function refresh(key)
  local k = lockOf(key)
  for i = #k.holders, 1, -1 do
    local secret = k.holders[i]
    if not live(secret) then k.changed = without(k.holders, secret) end
  end
  if #k.holders == 0 and k.waiting > 0 then freed[#freed + 1] = k end
  handOff()
  return k
end

local function holdsAll(l)
  for i = 1, #l.keys do
    local k = lockOf(l.keys[i])
    if k.token ~= l.tokens[i] or not find(concat(k.holders), l.secret, 1, true) then return false end
  end
  return true
end

local function leaseView(l)
  return l.secret .. FIELD .. (l.deadline - now) .. FIELD .. concat(l.tokens, LIST) .. FIELD .. concat(l.keys, LIST)
end

local prefetch = {}

local function begin()
  for _, secret in ipairs(call('ZRANGEBYSCORE', DEADLINES, '-inf', now, 'LIMIT', 0, budget)) do
    if budget > 0 and not live(secret) then deadlines[secret] = false end
  end
  handOff()
  budget = math.max(budget, 128) -- for the dead that stand in the way of this batch's own steps
end

local function finish()
  handOff()
  if lastToken then put(main, 'meta', FORMAT .. FIELD .. digits(lastToken)) end
  for secret, l in pairs(leases) do
    if l and l.changed then
      put(main, 'l' .. secret, concat({ concat(l.keys, LIST), concat(l.tokens, LIST), l.ancestors, l.marks,
        l.channel, l.owner, l.number, digits(l.ttl), digits(l.deadline) }, FIELD))
    end
  end
  for key, k in pairs(locks) do
    if k.changed and taken(k) then
      put(main, 'k' .. key, k.token .. FIELD .. k.waiting .. FIELD .. concat(k.holders, LIST))
    elseif k.changed then
      drop(main, 'k' .. key)
    end
  end
  saveScores(DEADLINES, deadlines)
  if next(sweepTimes) then
    sweepTemporary()
    saveTemporary()
  end
end
