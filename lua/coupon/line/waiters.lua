-- Requests that wait for campaigns. One stands in the lines of all its campaigns at once, and is
-- served when it heads them all. The oldest always does, so requests cannot block each other.
--
-- A waiter is the expiring field 'w<id>', where the id is that of its request: see coupon/line/requests.lua.
-- A waiter with a ttl wants a hold, and lapses with its process. One without wants
-- coupons, and stays until its deadline. Its outcome waits for its caller in 'o<caller>'.

local budget = require 'core.waiting.budget'
local codec = require 'coupon.gen.waiter_record'
local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local line = require 'core.waiting.line'
local presence = require 'core.waiting.presence'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local wakes = require 'core.waiting.wakes'

-- How long a waiter's record outlasts its deadline, and an outcome waits to be collected.
local OUTCOME_LIFE = 120000
local STALE_SLOT_COST = 1 / 4

-- The waiters that the batch has read, and the id of each.
local byId, idOf = {}, {}

local waiters = {}

-- 'args' are those of the issue step.
function waiters.prefetch(args)
  if args.receipt ~= '' then expiring.want('w' .. args.receipt) end
  if args.phase ~= 'arrive' then expiring.want('o' .. args.codes) end
end

-- Fetches the waiters of a run's column of receipts. Returns a function that reports
-- whether the i-th has one now, at far less cost than waiters.find.
function waiters.screen(receipts, size)
  local ARGV, fields = ARGV, {}
  for i = 1, size do fields[i] = 'w' .. ARGV[receipts.start + receipts.stride * i] end
  local stored = expiring.fetch(fields)
  return function(i) return stored[fields[i]] end
end

-- Returns a waiter, or nil.
function waiters.find(id)
  if byId[id] then return byId[id] end
  local waiter = expiring.find('w' .. id, codec)
  if not waiter then return nil end
  byId[id] = waiter
  idOf[waiter] = id
  return waiter
end

function waiters.want(id)
  expiring.want('w' .. id)
end

function waiters.save(waiter)
  byId[idOf[waiter]] = nil
  expiring.put('w' .. idOf[waiter], codec.encode(waiter), waiter.deadline + OUTCOME_LIFE)
end

-- Returns when a waiter lapses.
function waiters.deadlineOf(waiter)
  return waiter.ttl > 0 and presence.deadlineOfWaiter(waiter) or waiter.deadline
end

-- A waiter's number says where it stood: '<gen>:<position>,' for each of its campaigns.
-- Then it has '/<wave>' for each, if any has waves.
function waiters.numberOf(waiter)
  local number = ''
  for i, gen in ipairs(waiter.gens) do number = number .. gen .. ':' .. waiter.positions[i] .. ',' end
  for _, wave in ipairs(waiter.waves) do number = number .. '/' .. wave end
  return number
end

-- Returns the waves in a number, or nil.
function waiters.wavesIn(number)
  local waves = string.match(number, ',/(.*)')
  return waves and text.split(waves, '/')
end

-- Returns the positions in a number, or nil if it is not one for these very campaigns.
function waiters.positionsIn(number, list)
  local positions = {}
  for gen, position in string.gmatch(number, '(%d+):(%-?%d+),') do
    local campaign = list[#positions + 1]
    if not campaign or campaign.gen ~= gen then return nil end
    positions[#positions + 1] = tonumber(position)
  end
  return #positions == #list and positions or nil
end

-- Two waiters must be in the same order in every line that they share, or they would block each other.
-- So one with several campaigns has its old positions back only if that puts it first in them all.
local function canRejoin(list, positions)
  for i, campaign in ipairs(list) do
    local campaignLine = line.named(campaign.gen)
    if not line.canRejoin(campaignLine, positions[i]) then return false end
    if #list > 1 and positions[i] >= campaignLine.head then return false end
  end
  return true
end

local function newWaiter(request, deadline, waves)
  return {
    caller = request.caller,
    channel = context.channel,
    names = request.names,
    user = request.user,
    receipt = request.receipt,
    codes = request.codes,
    gens = {},
    positions = {},
    ttl = request.ttl,
    deadline = deadline,
    waves = waves,
    purpose = request.purpose,
    subject = request.subject,
    reserveFor = request.reserveFor,
    waitlist = request.waitlist,
    byShopper = request.byShopper,
  }
end

-- Puts a request in each campaign's line, where its number says or else at the back. Returns the stored waiter.
function waiters.add(request, list, deadline, waves)
  local waiter, id = newWaiter(request, deadline, waves), request.id
  idOf[waiter] = id
  local earlier = waiters.positionsIn(request.number, list)
  local rejoins = earlier and canRejoin(list, earlier)
  for i, campaign in ipairs(list) do
    local campaignLine = line.named(campaign.gen)
    local position = rejoins and line.rejoin(campaignLine, id, earlier[i]) or line.join(campaignLine, id)
    waiter.gens[i] = campaign.gen
    waiter.positions[i] = text.digits(position)
  end
  waiters.save(waiter)
  return waiter
end

-- Returns a waiter's place in the line in which it is furthest back.
function waiters.placeOf(waiter)
  local place = 1
  for i, gen in ipairs(waiter.gens) do
    place = math.max(place, line.placeOf(line.named(gen), tonumber(waiter.positions[i])))
  end
  return place
end

function waiters.remove(waiter)
  for i, gen in ipairs(waiter.gens) do line.vacate(line.named(gen), tonumber(waiter.positions[i])) end
  byId[idOf[waiter]] = nil
  expiring.drop('w' .. idOf[waiter])
end

-- Removes a waiter, leaves its outcome if it has one, and wakes its caller.
function waiters.dismiss(waiter, outcome)
  waiters.remove(waiter)
  if outcome then
    local sweepAt = context.now + OUTCOME_LIFE
    expiring.put('o' .. waiter.caller, outcome, sweepAt)
    -- Callers whose place was taken over find a refusal here. They find a grant by their receipt.
    if waiter.takenOver and not reply.okParts(outcome) then expiring.put('o' .. waiter.receipt, outcome, sweepAt) end
  end
  wakes.send(waiter.channel, waiter.caller)
  budget.spend(#waiter.gens)
end

-- Returns the outcome that was left for a caller or under a receipt, or false.
function waiters.outcomeFor(id)
  return expiring.get('o' .. id)
end

-- A waiter's record names its position, so the slot of one that was swept away is never
-- mistaken for that of a later request with the same id.
local function standsAt(waiter, gen, position)
  for i = 1, #waiter.gens do
    if waiter.gens[i] == gen then return tonumber(waiter.positions[i]) == position end
  end
  return false
end

-- Returns the waiter in a slot. If it is gone, this clears the slot and returns nil.
function waiters.inSlot(gen, position, id)
  local waiter = waiters.find(id)
  if waiter and standsAt(waiter, gen, position) then return waiter end
  line.vacate(line.named(gen), position)
  budget.spend(STALE_SLOT_COST)
  return nil
end

-- Returns the first waiter in a campaign's line, or nil.
function waiters.first(gen)
  local campaignLine = line.named(gen)
  while true do
    local id = line.front(campaignLine)
    if not id then return nil end
    local waiter = waiters.inSlot(gen, campaignLine.head, id)
    if waiter then return waiter end
  end
end

return waiters
