-- Waiting for campaign locks. A request stands in the lines of all its
-- campaigns at once and is served when it heads them all. The oldest request
-- always does, so no set of requests can block each other.
--
-- A waiter is 'w<id>' among the temporary records, where the id is its receipt
-- if it has one, so that a retry finds it. With a ttl it wants a hold and lives
-- by heartbeat; without, it wants coupons and stays until its deadline.

local WAITER = { 'caller', 'channel', 'names', 'user', 'receipt', 'codes', 'gens', 'slots',
  'ttl', 'deadline', 'shared', numbers = 9 }
-- How long a waiter's record outlasts its deadline, and an outcome waits to be collected.
local OUTCOME_LIFE = 120000

local decoded = {}

local function waiter(id)
  local text = get(temporary, 'w' .. id)
  if not text or decoded[text] then return decoded[text] end
  local w = decode(text, WAITER)
  decoded[text] = w
  w.id, w.places, w.positions = id, split(w.gens, LIST), split(w.slots, LIST)
  for i = 1, #w.positions do w.positions[i] = tonumber(w.positions[i]) end
  return w
end

local function saveWaiter(w)
  keep('w' .. w.id, encode(w, WAITER), w.deadline + OUTCOME_LIFE)
end

-- A slot names the waiter and its position there, so a slot whose waiter was
-- swept is never mistaken for a later request with the same id.
local function standsAt(w, gen, position)
  for i = 1, #w.places do
    if w.places[i] == gen then return w.positions[i] == position end
  end
  return false
end

local function leaveLines(w)
  for i = 1, #w.places do vacate(lineOf(w.places[i]), w.positions[i]) end
  forget('w' .. w.id)
end

-- Returns the first waiter in a campaign's line, clearing slots whose waiter is gone.
local function firstWaiter(gen)
  local line = lineOf(gen)
  while true do
    local id = front(line)
    if not id then return end
    local w = waiter(id)
    if w and standsAt(w, gen, line.head) then return w end
    vacate(line, line.head)
    budget = budget - 0.25
  end
end

-- Returns a waiter's campaigns, or nil and a refusal if one has been deleted.
local function campaignsOf(w)
  local list, refusal = campaignsNamed(w.names)
  for i = 1, list and #list or 0 do
    if list[i].gen ~= w.places[i] then return nil, unknown(list[i].name) end
  end
  return list, refusal
end

-- Takes a waiter out of its lines and leaves its outcome to be collected.
local function conclude(w, outcome)
  leaveLines(w)
  if outcome then keep('o' .. w.caller, outcome, now + OUTCOME_LIFE) end
  -- Callers whose place was taken over share a refusal; a grant reaches them by its receipt.
  if outcome and w.shared == 1 and sub(outcome, 1, #OK) ~= OK then keep('o' .. w.id, outcome, now + OUTCOME_LIFE) end
  wake(w.channel, w.caller)
  budget = budget - #w.places
end

-- Serves the waiter at the front of gen's line if it can be served. Otherwise
-- it adds to 'todo' a line in which that waiter stands behind someone.
local function serveWaiter(w, gen, todo, seen)
  local list, refusal = campaignsOf(w)
  if w.deadline <= now or refusal then
    conclude(w, w.ttl == 0 and (refusal or turnAway(list[1], 'busy')))
    return true
  end
  for i = 1, #list do
    if list[i].heldUntil > now then return false end
  end
  for i = 1, #list do
    local c = list[i]
    if c.gen ~= gen then
      local ahead = firstWaiter(c.gen)
      if not ahead or ahead.id ~= w.id then
        if not seen[c.gen] then seen[c.gen], todo[#todo + 1] = true, c.gen end
        return false
      end
    end
  end
  if w.ttl > 0 then
    -- Until its owner collects it, the hold lasts only as long as the waiter would have.
    takeHold(w.caller, list, w.ttl, w.deadline)
    conclude(w)
  else
    conclude(w, (serve(list, w.names, w.user, w.receipt, w.codes)))
  end
  return true
end

-- Serves these lines, and the lines that this unblocks, as far as the budget goes.
local function advance(todo)
  local seen = {}
  while #todo > 0 and budget > 0 do
    local gen = table.remove(todo)
    local w = firstWaiter(gen)
    if w and serveWaiter(w, gen, todo, seen) then
      for i = 1, #w.places do todo[#todo + 1] = w.places[i] end
    end
  end
end

local function contended(list)
  for i = 1, #list do
    if list[i].heldUntil > now or list[i].line.length > 0 then return list[i] end
  end
end

-- Serves what can be served, then returns the first campaign that a newcomer
-- would have to wait for. Only a release or a departure can move a line twice
-- in one batch, and those call advance themselves.
local function blocked(list)
  if not contended(list) then return end
  local todo = {}
  for _, c in ipairs(list) do
    if not c.advanced then c.advanced, todo[#todo + 1] = true, c.gen end
  end
  advance(todo)
  return contended(list)
end

local function releaseHold(hold)
  for _, c in ipairs(hold.campaigns) do c.heldUntil, c.changed = 0, true end
  forget('h' .. hold.secret)
  advance(split(hold.gens, LIST))
end

local function waitDeadline(request, wait)
  return now + (request.ttl > 0 and HEARTBEAT or tonumber(wait))
end

-- Answers a caller whose request already has a place in line; returns nil if it has none.
local function keepPlace(request, phase, wait)
  local w = waiter(request.id)
  if not w then return end
  local list, refusal = campaignsOf(w)
  local own = w.caller == request.caller
  local leaving = phase == 'leave' or phase == 'abandon' or wait == '0'
  if not refusal and w.deadline > now then
    if w.names ~= request.names then return refuse('key_reused') end
    if phase == 'arrive' then
      -- A retry takes the place over, so the end of its wait is the end for both.
      own, w.shared = true, 1
      w.caller, w.channel, w.codes, w.ttl = request.caller, channel, request.codes, request.ttl
    end
    if leaving and not own then return refuse('outcome_unknown', 'a retry with the same key is still in line') end
    if not leaving then
      if phase == 'arrive' or own and w.ttl > 0 then
        w.deadline = waitDeadline(request, wait)
        saveWaiter(w)
      end
      return queued()
    end
  end
  -- A caller that is past its heartbeat and still here gets no outcome, and arrives again.
  local outcome = refusal or (w.ttl == 0 or own and leaving) and turnAway(list[1], 'busy')
  conclude(w, w.ttl == 0 and outcome)
  advance(w.places)
  return own and outcome
end

local function takePlace(request, list, blocker, wait)
  if wait == '0' then return turnAway(blocker, 'busy') end
  if full then return FULL end
  local gens, slots = {}, {}
  for i = 1, #list do gens[i], slots[i] = list[i].gen, join(list[i].line, request.id) end
  request.gens, request.slots = concat(gens, LIST), concat(slots, LIST)
  request.channel, request.deadline = channel, waitDeadline(request, wait)
  saveWaiter(request)
  return queued()
end

-- Gives up a caller's place and hold, if it has either.
local function withdraw(request)
  local w = waiter(request.id)
  if w and w.caller == request.caller then
    leaveLines(w)
    advance(w.places)
  end
  local hold = liveHold(request.caller)
  if hold then releaseHold(hold) end
end

-- Gets a caller the hold that it asks for, or returns nil and the reply.
-- 'vet' may refuse a request that is about to take a lock or a place.
local function awaitHold(request, phase, wait, vet)
  local list, refusal = campaignsNamed(request.names)
  local blocker = list and blocked(list)
  -- The hold comes first: a retry may have taken a new place under the same id since it was handed over.
  local hold = liveHold(request.caller)
  local reply = not hold and keepPlace(request, phase, wait)
  if reply then return nil, reply end
  if hold and not hold.broken and phase ~= 'leave' then
    extend(hold, now + request.ttl)
    return hold
  end
  if hold then
    releaseHold(hold)
    if phase ~= 'leave' then return nil, refusal or refuse('not_found', 'a campaign was deleted during the wait') end
  end
  if not list then return nil, refusal end
  if phase == 'leave' then return nil, turnAway(blocker or list[1], 'busy') end
  refusal = vet and vet(list)
  if refusal then return nil, refusal end
  blocker = contended(list)
  if blocker then return nil, takePlace(request, list, blocker, wait) end
  if full then return nil, FULL end
  return takeHold(request.caller, list, request.ttl, now + request.ttl)
end
