-- Serving the lines of campaigns.

local budget = require 'core.waiting.budget'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local holds = require 'coupon.line.holds'
local line = require 'core.waiting.line'
local presence = require 'core.waiting.presence'
local replay = require 'coupon.issuing.replay'
local rules = require 'coupon.issuing.rules'
local stock = require 'coupon.campaign.stock'
local waiters = require 'coupon.line.waiters'

-- How often a line is looked at while its first waiter is held up in another, in ms.
local BLOCKED_INTERVAL = 250

-- The gens whose lines this batch has used, each with the time until which its line is paused, or 0.
local watched = {}

-- Has the batch set the timer of a campaign's line.
local function watch(gen)
  watched[gen] = watched[gen] or 0
end

-- Returns a waiter's campaigns, or nil and a refusal if one has been deleted.
local function campaignsOf(waiter)
  local list, refusal = campaigns.findAll(waiter.names)
  if not list then return nil, refusal end
  for i, campaign in ipairs(list) do
    if campaign.gen ~= waiter.gens[i] then return nil, campaigns.notFound(campaign.name) end
  end
  return list
end

-- Sends a waiter away if it has lapsed or a campaign of its has been deleted. Otherwise returns its campaigns.
local function campaignsIfLive(waiter)
  local list, refusal = campaignsOf(waiter)
  if not refusal and waiters.deadlineOf(waiter) > context.now then return list end
  waiters.dismiss(waiter, waiter.ttl == 0 and (refusal or rules.refuseBusy(list[1])))
  return nil
end

-- Its caller may just have died, so until it is collected the hold lasts only as long as the waiter would have.
-- The waiter stays first in line meanwhile, so an outage cannot cost it its turn.
local function handHold(waiter, list)
  holds.take(waiter.caller, list, waiter.ttl, waiters.deadlineOf(waiter))
  for _, gen in ipairs(waiter.gens) do watch(gen) end
  require('core.waiting.wakes').send(waiter.channel, waiter.caller)
end

-- Settles the reservations of a request's campaigns. Returns the first that has too many left to answer it, or nil.
local function firstBehind(list, request)
  for _, campaign in ipairs(list) do
    if stock.isDue(campaign, context.now) then
      return require('coupon.reservation.settlement').firstBehind(list, request)
    end
  end
  return nil
end

-- Returns the campaign that a newcomer must wait for, or nil.
local function blockerOf(list, request)
  return campaigns.firstContended(list) or firstBehind(list, request)
end

-- Returns the reply to a request that wants no hold, at its turn.
local function serve(list, request)
  if request.purpose ~= '' then return require('coupon.reservation.turns').serve(list, request) end
  return (replay.replayOrGrant(list, request, 'i'))
end

-- Serves the waiter at the front of gen's line, or sends it away, and returns true. If it must
-- go on waiting, returns false, and perhaps the gen of a line in which someone is ahead of it.
local function serveFirst(waiter, gen)
  local list = campaignsIfLive(waiter)
  if not list then return true end
  watched[gen] = presence.pausedUntil(waiter.channel) or 0
  if watched[gen] > 0 then return false end
  for _, campaign in ipairs(list) do
    if campaign.heldUntil > context.now then return false end
  end
  for _, campaign in ipairs(list) do
    if campaign.gen ~= gen and waiters.first(campaign.gen) ~= waiter then return false, campaign.gen end
  end
  if firstBehind(list, waiter) then return false end
  if waiter.ttl > 0 then
    handHold(waiter, list)
    return false
  end
  waiters.dismiss(waiter, serve(list, waiter))
  return true
end

-- Serves the lines of some gens, and the lines that this unblocks, as far as the budget goes.
local function advance(gens)
  local todo, visited = { unpack(gens) }, {}
  for _, gen in ipairs(gens) do watch(gen) end
  while #todo > 0 and budget.remains() do
    local gen = table.remove(todo)
    local waiter = waiters.first(gen)
    if waiter then
      local left, blockingGen = serveFirst(waiter, gen)
      if left then
        for _, freed in ipairs(waiter.gens) do
          watch(freed)
          todo[#todo + 1] = freed
        end
      elseif blockingGen and not visited[blockingGen] then
        visited[blockingGen] = true
        todo[#todo + 1] = blockingGen
      end
    end
  end
end

-- The campaigns whose lines catchUp has served in this batch, as keys.
local caughtUp = {}

-- Serves what can be served, and then returns the first campaign that a newcomer would have to wait
-- for, or nil. Once in a batch is enough: only a release or a departure moves a line again, and
-- those advance it themselves.
local function catchUp(list)
  if not campaigns.firstContended(list) then return nil end
  local gens = {}
  for _, campaign in ipairs(list) do
    if not caughtUp[campaign] then
      caughtUp[campaign] = true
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

-- Takes a waiter out of its lines without an outcome, and serves those behind it.
local function remove(waiter)
  waiters.remove(waiter)
  advance(waiter.gens)
end

local function clearIfLapsed(gen, position, id)
  local waiter = waiters.inSlot(gen, position, id)
  if not waiter then return end
  -- A waiter that names a damaged campaign is passed over. Reading the campaigns changes nothing.
  if pcall(campaignsOf, waiter) and not campaignsIfLive(waiter) then advance(waiter.gens) end
end

-- Returns when a campaign's line may next be able to move.
local function nextLook(campaign, pausedUntil)
  if campaign.heldUntil > context.now then return campaign.heldUntil end
  if pausedUntil > 0 then return pausedUntil end
  if stock.isDue(campaign, context.now) then return context.now end
  return budget.remains() and context.now + BLOCKED_INTERVAL or context.now
end

-- Sets the timer of each line that the batch has used and not emptied. The reaper empties a deleted campaign's.
local function setTimers()
  for gen, pausedUntil in pairs(watched) do
    local campaign = line.named(gen).length > 0 and campaigns.ofGen(gen)
    if campaign then require('core.waiting.timers').set('g' .. gen, nextLook(campaign, pausedUntil)) end
  end
end

return {
  campaignsOf = campaignsOf,
  firstBehind = firstBehind,
  blockerOf = blockerOf,
  serve = serve,
  watch = watch,
  advance = advance,
  catchUp = catchUp,
  release = release,
  remove = remove,
  clearIfLapsed = clearIfLapsed,
  setTimers = setTimers,
}
