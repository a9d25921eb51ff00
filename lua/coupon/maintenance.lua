-- The maintenance of a namespace of campaigns: see core/waiting/maintenance.lua and core/waiting/repair.lua.
-- The timer 'g<gen>' is for a campaign that has a line, and 'r<gen>' for one that has reservations.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local line = require 'core.waiting.line'
local meta = require('coupon.campaign.meta').get
local serving = require 'coupon.line.serving'
local waiters = require 'coupon.line.waiters'

-- A damaged campaign's line stays as it is. The calls that name the campaign report the damage.
local function isIntact(gen)
  return pcall(campaigns.ofGen, gen) and pcall(line.named, gen)
end

local function fireTimer(letter, gen)
  if not isIntact(gen) then return end
  if letter == 'g' then serving.advance({ gen }) end
  local campaign = letter == 'r' and campaigns.ofGen(gen)
  if campaign then
    campaign.timerAt = 0 -- firing has cleared it
    campaign.changed = true
    campaigns.settleLater(campaign)
  end
end

local function clearIfLapsed(field, id)
  local gen, position = line.readSlot(field)
  if gen and isIntact(gen) then serving.clearIfLapsed(gen, position, id) end
end

local function nextDue()
  if meta().trash ~= '' then return context.now end
  return meta().freesAt > 0 and meta().freesAt or math.huge
end

local function findWaiter(id)
  local waiter = waiters.find(id)
  if not waiter then return nil end
  return waiter.channel, waiter.caller
end

local function removeWaiter(id)
  local waiter = waiters.find(id)
  for _, gen in ipairs(waiter.gens) do
    if not isIntact(gen) then return end
  end
  serving.remove(waiter)
end

local function waiterAt(field, id)
  if not line.readSlot(field) then return nil end
  local channel, caller = findWaiter(id)
  if channel ~= context.channel then return nil end
  return caller, id
end

return {
  WAITER_FIELDS = line.FIELDS,
  fireTimer = fireTimer,
  clearIfLapsed = clearIfLapsed,
  nextDue = nextDue,
  wantWaiter = waiters.want,
  findWaiter = findWaiter,
  removeWaiter = removeWaiter,
  waiterAt = waiterAt,
}
