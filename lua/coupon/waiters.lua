-- Requests that wait for campaigns. One stands in the lines of all its campaigns at once, and is
-- served when it heads them all. The oldest always does, so requests cannot block each other.
--
-- A waiter is the expiring field 'w<id>'. The id is its receipt if it has one, so that a retry
-- finds it. A waiter with a ttl wants a hold, and lives by its heartbeat. One without wants coupons,
-- and stays until its deadline. Its outcome waits for its caller in the field 'o<caller>'.

local budget = require 'core.budget'
local codec = require 'coupon.gen.waiter_record'
local context = require 'core.context'
local expiring = require 'core.expiring'
local line = require 'core.line'
local reply = require 'core.reply'
local text = require 'core.text'
local wake = require 'core.wake'

-- How long a waiter's record outlasts its deadline, and an outcome waits to be collected.
local OUTCOME_LIFE = 120000
local STALE_SLOT_COST = 1 / 4

local byId = {}

local waiters = {}

-- 'args' are those of the issue step.
function waiters.prefetch(args)
  if args.receipt ~= '' then expiring.want('w' .. args.receipt) end
  if args.phase ~= 'arrive' then expiring.want('o' .. args.codes) end
end

-- Returns a waiter, or nil.
function waiters.find(id)
  if byId[id] then return byId[id] end
  local waiter = expiring.find('w' .. id, codec)
  if not waiter then return nil end
  waiter.id = id
  byId[id] = waiter
  return waiter
end

function waiters.save(waiter)
  byId[waiter.id] = nil
  expiring.put('w' .. waiter.id, codec.encode(waiter), waiter.deadline + OUTCOME_LIFE)
end

-- Puts a new waiter at the back of each campaign's line, and stores it.
function waiters.add(waiter, list)
  waiter.gens = {}
  waiter.positions = {}
  for i, campaign in ipairs(list) do
    waiter.gens[i] = campaign.gen
    waiter.positions[i] = text.digits(line.join(line.named(campaign.gen), waiter.id))
  end
  waiters.save(waiter)
end

function waiters.remove(waiter)
  for i, gen in ipairs(waiter.gens) do line.vacate(line.named(gen), tonumber(waiter.positions[i])) end
  byId[waiter.id] = nil
  expiring.drop('w' .. waiter.id)
end

-- Removes a waiter, leaves its outcome if it has one, and wakes its caller.
function waiters.dismiss(waiter, outcome)
  waiters.remove(waiter)
  if outcome then
    local sweepAt = context.now + OUTCOME_LIFE
    expiring.put('o' .. waiter.caller, outcome, sweepAt)
    -- Callers whose place was taken over find a refusal here. They find a grant by their receipt.
    if waiter.takenOver and not reply.okParts(outcome) then expiring.put('o' .. waiter.id, outcome, sweepAt) end
  end
  wake(waiter.channel, waiter.caller)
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

-- Returns the first waiter in a campaign's line, or nil. It clears the slots of waiters that are gone.
function waiters.first(gen)
  local campaignLine = line.named(gen)
  while true do
    local id = line.front(campaignLine)
    if not id then return nil end
    local waiter = waiters.find(id)
    if waiter and standsAt(waiter, gen, campaignLine.head) then return waiter end
    line.vacate(campaignLine, campaignLine.head)
    budget.spend(STALE_SLOT_COST)
  end
end

return waiters
