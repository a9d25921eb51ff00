-- Serving the lines of campaigns.

local budget = require 'core.budget'
local campaigns = require 'coupon.campaigns'
local context = require 'core.context'
local holds = require 'coupon.holds'
local replay = require 'coupon.replay'
local rules = require 'coupon.rules'
local waiters = require 'coupon.waiters'

-- Returns a waiter's campaigns, or nil and a refusal if one has been deleted.
local function campaignsOf(waiter)
  local list, refusal = campaigns.findAll(waiter.names)
  if not list then return nil, refusal end
  for i, campaign in ipairs(list) do
    if campaign.gen ~= waiter.gens[i] then return nil, campaigns.notFound(campaign.name) end
  end
  return list
end

-- Serves the waiter at the front of gen's line, or sends it away, and returns true. If it must
-- go on waiting, returns false, and perhaps the gen of a line in which someone is ahead of it.
local function serveFirst(waiter, gen)
  local list, refusal = campaignsOf(waiter)
  local wantsHold = waiter.ttl > 0
  if refusal or waiter.deadline <= context.now then
    local outcome = not wantsHold and (refusal or rules.refuseBusy(list[1]))
    waiters.dismiss(waiter, outcome)
    return true
  end
  for _, campaign in ipairs(list) do
    if campaign.heldUntil > context.now then return false end
  end
  for _, campaign in ipairs(list) do
    if campaign.gen ~= gen and waiters.first(campaign.gen) ~= waiter then return false, campaign.gen end
  end
  if wantsHold then
    -- Its caller may just have died, so until it is collected the hold lasts only as long as the waiter would have.
    holds.take(waiter.caller, list, waiter.ttl, waiter.deadline)
    waiters.dismiss(waiter)
  else
    waiters.dismiss(waiter, (replay.replayOrGrant(list, waiter, 'i')))
  end
  return true
end

-- Serves the lines of some gens, and the lines that this unblocks, as far as the budget goes.
local function advance(gens)
  local todo, visited = { unpack(gens) }, {}
  while #todo > 0 and budget.remains() do
    local gen = table.remove(todo)
    local waiter = waiters.first(gen)
    if waiter then
      local left, blockingGen = serveFirst(waiter, gen)
      if left then
        for _, freed in ipairs(waiter.gens) do todo[#todo + 1] = freed end
      elseif blockingGen and not visited[blockingGen] then
        visited[blockingGen] = true
        todo[#todo + 1] = blockingGen
      end
    end
  end
end

-- Serves what can be served, and then returns the first campaign that a newcomer would have to wait
-- for, or nil. Once in a batch is enough: only a release or a departure moves a line again, and
-- those advance it themselves.
local function catchUp(list)
  if not campaigns.firstContended(list) then return nil end
  local gens = {}
  for _, campaign in ipairs(list) do
    if not campaign.caughtUp then
      campaign.caughtUp = true
      gens[#gens + 1] = campaign.gen
    end
  end
  advance(gens)
  return campaigns.firstContended(list)
end

local function release(hold)
  holds.remove(hold)
  advance(hold.gens)
end

return { campaignsOf = campaignsOf, advance = advance, catchUp = catchUp, release = release }
