-- What falls due among a campaign's reservations: lapses, offers to the waiting list, and freeing.
--
-- A script does a bounded share of this, before each request that it could affect and again at its end.
-- While the rest could change a request's answer, the campaign is 'behind', and requests wait in its line.
-- The timer 'r<gen>' carries the work on when nobody calls.

local budget = require 'core.budget'
local campaigns = require 'coupon.campaigns'
local context = require 'core.context'
local index = require 'coupon.index'
local reservations = require 'coupon.reservations'
local reserved = require 'coupon.reserved'
local reserving = require 'coupon.reserving'
local rules = require 'coupon.rules'
local stock = require 'coupon.stock'

local now = context.now
local FETCHED_AT_ONCE = 32

local tending = {}

local function mayGoOn()
  return budget.tending > 0 and not context.exhausted
end

-- Returns a reservation, or nil if it is missing or damaged. Such a one is passed over, so that it holds up
-- nobody else. Its units stay reserved, and the audit reports that.
local function loadIntact(id)
  local intact, reservation = pcall(reservations.load, id)
  budget.tending = budget.tending - (intact and reservation and #reservation.campaigns or 1)
  return intact and reservation or nil
end

-- Returns the first item of one of a campaign's schedules that the batch has not removed, or nil.
local function firstScheduled(campaign, letter)
  campaign.scans = campaign.scans or {}
  campaign.scans[letter] = campaign.scans[letter] or { items = {}, next = 1, place = '', hasMore = true }
  local scan = campaign.scans[letter]
  while scan.items[scan.next] or scan.hasMore do
    local item = scan.items[scan.next]
    if not item then
      scan.items = index.scheduledAfter(letter, campaign.gen, scan.place, FETCHED_AT_ONCE)
      scan.next = 1
      scan.hasMore = #scan.items == FETCHED_AT_ONCE
      for _, fetched in ipairs(scan.items) do
        if fetched.timeText + 0 <= now then reservations.want(fetched.id) end
      end
    elseif index.isUnscheduled(item) then
      scan.place = item.place
      scan.next = scan.next + 1
    else
      return item
    end
  end
  return nil
end

-- Returns the first item of a schedule if it is due. Otherwise it brings the campaign's time for that up to date.
local function firstDue(campaign, letter)
  local field = reserving.SOONEST[letter]
  if campaign[field] == 0 or campaign[field] > now then return nil end
  local item = firstScheduled(campaign, letter)
  if item and item.timeText + 0 <= now then return item end
  local added = campaign.added and campaign.added[letter] or math.huge
  local soonest = item and math.min(item.timeText + 0, added) or added
  campaign[field] = soonest < math.huge and soonest or 0
  campaign.changed = true
  return nil
end

local function lapse(campaign, item)
  local reservation = loadIntact(item.id)
  index.unschedule('h', campaign.gen, item.timeText, item.id)
  if reservation and reservations.hasLapsed(reservation) then reserving.expire(reservation) end
end

local function free(campaign, item)
  local reservation = loadIntact(item.id)
  index.unschedule('x', campaign.gen, item.timeText, item.id)
  if reservation and reservation.endedAt ~= '' then reserving.free(reservation) end
end

-- Returns the reservation that heads a list. If that is damaged, this removes it and returns nil.
local function headOf(campaign)
  local waitlist = require 'coupon.waitlist'
  local leaf, slot = waitlist.leafFrom(campaign.gen, campaign.headSlot or 0)
  campaign.changed = true
  if not leaf then
    campaign.waitlisted = 0
    return nil
  end
  campaign.headSlot = slot
  local id = leaf[1]
  local head = loadIntact(id)
  if head and head.state == 'w' and head.gens == campaign.gen and reservations.positionOf(head) then return head end
  waitlist.remove(campaign.gen, slot, id)
  campaign.waitlisted = campaign.waitlisted - 1
  return nil
end

-- A user's own lapsed reservations must not count against them, however many others are ahead of those.
local function lapseOwn(user)
  for _, id in ipairs(reserved.idsOf(user)) do
    local intact, reservation = pcall(reservations.load, id)
    if intact and reservation and reservations.hasLapsed(reservation) then reserving.expire(reservation) end
  end
end

local function serveHead(campaign)
  local head = headOf(campaign)
  if not head then return end
  if rules.isAtLimit(campaign, head.user) and firstDue(campaign, 'h') then lapseOwn(head.user) end
  if rules.isAtLimit(campaign, head.user) then
    reserving.finish(head, 'e', reservations.DROPPED, 'limit_reached')
  else
    reserving.offer(head)
  end
end

-- Makes the offers and lapses that are due, as far as the budget goes.
function tending.settle(campaign)
  campaign.wasDue = campaign.wasDue or stock.isDue(campaign, now)
  while mayGoOn() do
    if stock.owesOffers(campaign, now) then
      serveHead(campaign)
    else
      local item = firstDue(campaign, 'h')
      if not item then return end
      lapse(campaign, item)
    end
  end
end

local function hasOnOffer(campaign)
  if campaign.waveCount == 0 then return stock.left(campaign) > 0 end
  local waves = require 'coupon.waves'
  local wave = waves.upcoming(campaign)
  return wave and waves.left(campaign, wave) > 0
end

local function isBehind(campaign, user)
  tending.settle(campaign)
  if stock.owesOffers(campaign, now) then return true end
  local item = firstDue(campaign, 'h')
  if not item then return false end
  if campaign.waitlisted > 0 then return true end
  -- One unit is all that this request needs. A batch has few enough requests for each to free its own.
  if not hasOnOffer(campaign) then lapse(campaign, item) end
  if user ~= '' then lapseOwn(user) end
  return not hasOnOffer(campaign) and firstDue(campaign, 'h') ~= nil
end

-- Settles some campaigns for a user's request. Returns the first that is still behind, or nil.
function tending.firstBehind(list, user)
  for _, campaign in ipairs(list) do
    if stock.isDue(campaign, now) and isBehind(campaign, user) then return campaign end
  end
  return nil
end

local function nextDue(campaign)
  if stock.owesOffers(campaign, now) then return now end
  local due = math.huge
  local hasUnitsForList = campaign.waitlisted > 0 and stock.left(campaign) > 0
  for _, at in ipairs(hasUnitsForList and { campaign.opensAt, campaign.heldUntil } or {}) do
    if at > now then due = math.min(due, at) end
  end
  for _, field in pairs(reserving.SOONEST) do
    if campaign[field] > 0 then due = math.min(due, campaign[field]) end
  end
  return due < math.huge and due or 0
end

local function setTimer(campaign)
  local due = nextDue(campaign)
  if due == campaign.timerAt then return end
  campaign.timerAt = due
  campaign.changed = true
  if due == 0 then
    require('core.timers').clear('r' .. campaign.gen)
  else
    require('core.timers').set('r' .. campaign.gen, due)
  end
end

-- Settles every campaign with reservations that the batch has read. So a unit is offered by the script that frees it.
function tending.settleAll()
  local list, i = campaigns.toTend, 1
  -- The list grows as reservations bring in their other campaigns.
  while list[i] do
    if not list[i].deleted then tending.settle(list[i]) end
    i = i + 1
  end
  -- A later campaign's lapse may have freed a unit of an earlier one.
  for _, campaign in ipairs(list) do
    if not campaign.deleted then tending.settle(campaign) end
  end
end

-- Frees what is old enough, and sets the timers. It comes last in a batch.
function tending.finishBatch()
  local list, i = campaigns.toTend, 1
  while list[i] do
    local campaign = list[i]
    while not campaign.deleted and mayGoOn() and firstDue(campaign, 'x') do free(campaign, firstDue(campaign, 'x')) end
    i = i + 1
  end
  for _, campaign in ipairs(list) do
    if not campaign.deleted then setTimer(campaign) end
  end
end

-- Removes some of what a deleted campaign has left. Reports whether there may be more.
function tending.reap(gen)
  local deleted = { gen = gen, waitlisted = 0 }
  local waitlist = require 'coupon.waitlist'
  while mayGoOn() do
    local held, finished = firstScheduled(deleted, 'h'), firstScheduled(deleted, 'x')
    if held then
      lapse(deleted, held)
    elseif finished then
      -- It stays for as long as another of its campaigns does.
      local reservation = loadIntact(finished.id)
      index.unschedule('x', gen, finished.timeText, finished.id)
      if reservation and reservation.names == '' and reservation.endedAt ~= '' then reserving.free(reservation) end
    elseif waitlist.leafFrom(gen, deleted.headSlot or 0) then
      local head = headOf(deleted)
      if head then reserving.expire(head) end
    else
      return false
    end
  end
  return true
end

return tending
