-- What falls due among a campaign's reservations: lapses, offers to the waiting list, and freeing.
--
-- No deadline is after the expiry of a campaign, so a reservation's other campaigns find its lapse in their own
-- schedules. When an expiry is moved earlier, the deadlines past it are therefore shortened here.
--
-- A script does a bounded share of this, before each request that it could affect and again at its end.
-- While the rest could change a request's answer, the campaign is 'behind', and requests wait in its line.
-- The timer 'r<gen>' carries the work on when nobody calls.

local budget = require 'core.waiting.budget'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local index = require 'coupon.campaign.index'
local reservations = require 'coupon.reservation.reservations'
local rules = require 'coupon.issuing.rules'
local stock = require 'coupon.campaign.stock'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local transitions = require 'coupon.reservation.transitions'
local users = require 'coupon.issuing.users'

local now = context.now
local FETCHED_AT_ONCE = 32
local REAPED_AT_ONCE = 64

local settlement = {}

-- What the batch has learned of each campaign.
--   scans      by schedule and start: the 'items' fetched, the 'next' to look at, the 'place' passed, and 'hasMore'
--   headSlots  the first slot of the leaf that heads its waiting list
--   wereDue    true if it had something due, so that requests may be waiting in its line for that
local scans, headSlots, wereDue = {}, {}, {}

local function mayGoOn()
  return budget.settling > 0 and not context.exhausted
end

-- Returns a reservation, or nil if it is missing or damaged. Such a one is passed over, so that it holds up
-- nobody else. Its units stay reserved, and the audit reports that.
local function loadIntact(id)
  local intact, reservation = pcall(reservations.load, id)
  budget.settling = budget.settling - (intact and reservation and #reservation.campaigns or 1)
  return intact and reservation or nil
end

-- Returns the first item of one of a campaign's schedules that the batch has not removed, or nil.
-- With a time, it passes over the items up to then.
local function firstScheduled(campaign, letter, after)
  local start = after and text.padded(text.digits(after + 1)) or ''
  local name = letter .. start
  scans[campaign] = scans[campaign] or {}
  local scan = scans[campaign][name] or { items = {}, next = 1, place = start, hasMore = true }
  scans[campaign][name] = scan
  while scan.items[scan.next] or scan.hasMore do
    local item = scan.items[scan.next]
    if not item then
      scan.items = index.scheduledAfter(letter, campaign.gen, scan.place, FETCHED_AT_ONCE)
      scan.next = 1
      scan.hasMore = #scan.items == FETCHED_AT_ONCE
      for _, fetched in ipairs(scan.items) do
        if after or fetched.timeText + 0 <= now then reservations.want(fetched.id) end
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
  local field = transitions.SOONEST[letter]
  if campaign[field] == 0 or campaign[field] > now then return nil end
  local item = firstScheduled(campaign, letter)
  if item and item.timeText + 0 <= now then return item end
  local added = transitions.additionsOf(campaign)[letter]
  local soonest = item and math.min(item.timeText + 0, added) or added
  campaign[field] = soonest < math.huge and soonest or 0
  campaign.changed = true
  return nil
end

local function lapse(campaign, item)
  local reservation = loadIntact(item.id)
  index.unschedule('h', campaign.gen, item.timeText, item.id)
  if reservation and reservations.hasLapsed(reservation) then transitions.expire(reservation) end
end

-- Deals with one reservation whose deadline is after the campaign's expiry. Reports whether it found one.
local function shortenNext(campaign)
  local item = firstScheduled(campaign, 'h', campaign.expiresAt)
  if not item then
    -- A later deadline that this batch has set is left for the next to find.
    campaign.lapsesBy = math.max(campaign.expiresAt, transitions.additionsOf(campaign).latest)
    campaign.changed = true
    return false
  end
  local reservation = loadIntact(item.id)
  index.unschedule('h', campaign.gen, item.timeText, item.id)
  if not reservation or reservation.state ~= 'h' then return true end
  if reservations.hasLapsed(reservation) then transitions.expire(reservation) else transitions.shorten(reservation) end
  return true
end

local function free(campaign, item)
  local reservation = loadIntact(item.id)
  index.unschedule('x', campaign.gen, item.timeText, item.id)
  if reservation and reservation.endedAt ~= '' then transitions.free(reservation) end
end

-- Returns the reservation that heads a list. If that is damaged, this removes it and returns nil.
local function headOf(campaign)
  local waitlist = require 'coupon.reservation.waitlist'
  local intact, leaf, slot = pcall(waitlist.leafFrom, campaign.gen, headSlots[campaign] or 0)
  if not intact then
    stock.damagedLists[campaign] = true
    return nil
  end
  campaign.changed = true
  if not leaf then
    campaign.waitlisted = 0
    return nil
  end
  headSlots[campaign] = slot
  local id = leaf[1]
  local head = loadIntact(id)
  if head and head.state == 'w' and head.gens == campaign.gen and reservations.positionOf(head) then return head end
  waitlist.remove(campaign.gen, slot, id)
  campaign.waitlisted = campaign.waitlisted - 1
  return nil
end

local function serveHead(campaign)
  local head = headOf(campaign)
  if not head then return end
  if not rules.isAtLimit(campaign, head.user) then return transitions.offer(head) end
  -- One of the lapses that are still to come may be the head's own.
  local item = firstDue(campaign, 'h')
  if item then return lapse(campaign, item) end
  transitions.finish(head, 'e', reservations.DROPPED, 'limit_reached')
end

local function expireHead(campaign)
  local head = headOf(campaign)
  if head then transitions.expire(head) end
end

-- Does one thing that is due, and reports whether there was any. An expired
-- campaign's list comes last, as its held reservations may have units of other campaigns.
local function settleNext(campaign)
  if stock.owesOffers(campaign, now) then
    serveHead(campaign)
    return true
  end
  local item = firstDue(campaign, 'h')
  if item then
    lapse(campaign, item)
    return true
  end
  if stock.owesShortening(campaign) and shortenNext(campaign) then return true end
  if not stock.owesEndOfList(campaign, now) then return false end
  expireHead(campaign)
  return true
end

-- Settles what is due, as far as the budget goes.
function settlement.settle(campaign)
  if stock.isDue(campaign, now) then wereDue[campaign] = true end
  local more = true
  while more and mayGoOn() do more = settleNext(campaign) end
end

-- Ends one of a user's lapsed reservations in a campaign, however many others are ahead of it.
local function lapseOwn(campaign, user)
  local ids = storage.idsOf(user)
  budget.exert(#ids)
  for _, id in ipairs(ids) do reservations.want(id) end
  for _, id in ipairs(ids) do
    local intact, reservation = pcall(reservations.load, id)
    if intact and reservation and reservations.hasLapsed(reservation) and reservations.isOf(reservation, campaign) then
      transitions.expire(reservation)
      return true
    end
  end
  return false
end

local function isLimited(campaign, wave, user)
  if user == '' then return false end
  if rules.isAtLimit(campaign, user) then return true end
  return wave and campaign.waveLimit > 0 and users.usageInWave(user, campaign.gen, wave.number) >= campaign.waveLimit
end

local function hasUnit(campaign, wave)
  return (wave and require('coupon.campaign.waves').left(campaign, wave) or stock.left(campaign)) > 0
end

-- A batch has few enough requests for each to free the one unit that it needs.
local function isBehind(campaign, user, arrivedIn)
  settlement.settle(campaign)
  if stock.owesOffers(campaign, now) then return true end
  local item = firstDue(campaign, 'h')
  if not item then return false end
  if campaign.waitlisted > 0 then return true end
  local wave = campaign.waveCount > 0 and require('coupon.campaign.waves').ofRequest(campaign, arrivedIn)
  if isLimited(campaign, wave, user) then
    return context.exhausted or lapseOwn(campaign, user) and isLimited(campaign, wave, user)
  end
  if not hasUnit(campaign, wave) then lapse(campaign, item) end
  return not hasUnit(campaign, wave) and firstDue(campaign, 'h') ~= nil
end

-- Settles some campaigns for a request. Returns the first that is still behind, or nil.
function settlement.firstBehind(list, request)
  for i, campaign in ipairs(list) do
    local arrivedIn = request.waves and request.waves[i]
    if stock.isDue(campaign, now) and isBehind(campaign, request.user, arrivedIn) then return campaign end
  end
  return nil
end

local function nextDue(campaign)
  if stock.isDue(campaign, now) then return now end
  local due = campaign.waitlisted > 0 and campaign.expiresAt > now and campaign.expiresAt or math.huge
  local hasUnitsForList = campaign.waitlisted > 0 and stock.left(campaign) > 0
  for _, at in ipairs(hasUnitsForList and { campaign.opensAt, campaign.heldUntil } or {}) do
    if at > now then due = math.min(due, at) end
  end
  for _, field in pairs(transitions.SOONEST) do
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
    require('core.waiting.timers').clear('r' .. campaign.gen)
  else
    require('core.waiting.timers').set('r' .. campaign.gen, due)
  end
end

-- Settles every campaign with reservations that the batch has read. So a unit is offered by the script that frees it.
function settlement.settleAll()
  local list, i = campaigns.toSettle, 1
  -- The list grows as reservations bring in their other campaigns.
  while list[i] do
    if not list[i].deleted then settlement.settle(list[i]) end
    i = i + 1
  end
  -- A later campaign's lapse may have freed a unit of an earlier one.
  for _, campaign in ipairs(list) do
    if not campaign.deleted then settlement.settle(campaign) end
  end
end

-- Returns the gens of the campaigns that may have been behind until now.
function settlement.unblockedGens()
  local gens = {}
  for _, campaign in ipairs(campaigns.toSettle) do
    if wereDue[campaign] and not campaign.deleted then gens[#gens + 1] = campaign.gen end
  end
  return gens
end

local function freeDue(owner)
  while mayGoOn() and firstDue(owner, 'x') do free(owner, firstDue(owner, 'x')) end
end

-- Frees what is old enough, and sets the timers. It comes last in a batch.
function settlement.finishBatch()
  local list, i = campaigns.toSettle, 1
  while list[i] do
    if not list[i].deleted then freeDue(list[i]) end
    i = i + 1
  end
  for _, campaign in ipairs(list) do
    if not campaign.deleted then setTimer(campaign) end
  end
end

local function reapHeld(deleted)
  while mayGoOn() and firstScheduled(deleted, 'h') do lapse(deleted, firstScheduled(deleted, 'h')) end
end

-- A finished reservation stays for its usual time, in the schedule of another of its campaigns or as an orphan.
local function reapFinished(deleted)
  local item = firstScheduled(deleted, 'x')
  if not item then return false end
  local reservation = loadIntact(item.id)
  index.unschedule('x', deleted.gen, item.timeText, item.id)
  if reservation and reservation.names == '' and reservation.endedAt ~= '' then transitions.adopt(reservation) end
  return true
end

local function reapWaiting(deleted)
  deleted.waitlisted = math.huge
  expireHead(deleted)
  return deleted.waitlisted > 0 and not stock.damagedLists[deleted]
end

-- Removes some of what deleted campaigns have left, with a budget of its own so that live ones do not wait for it.
-- The held reservations of them all come first, as those may have units of live campaigns.
-- Reports whether the first may have more.
function settlement.reap(gens)
  local liveBudget, list = budget.settling, {}
  budget.settling = REAPED_AT_ONCE
  for i = 1, math.min(#gens, REAPED_AT_ONCE) do
    list[i] = { gen = gens[i] }
    reapHeld(list[i])
  end
  local more = true
  while more and mayGoOn() do more = reapFinished(list[1]) or reapWaiting(list[1]) end
  budget.settling = liveBudget
  -- The last of its reservations has ended by now, and is kept for this long.
  require('coupon.reservation.tombstones').keepUntil(gens[1], now + transitions.KEPT_FOR)
  -- Redis does not show what this batch scheduled before the campaign was deleted.
  return more or index.hasScheduled(gens[1])
end

-- Frees the orphans that are old enough, likewise with a budget of its own.
function settlement.freeOrphans()
  local liveBudget = budget.settling
  budget.settling = REAPED_AT_ONCE
  freeDue(transitions.orphans())
  budget.settling = liveBudget
end

return settlement
