-- The changes of a reservation's state. While it is held, it has a unit of each of its campaigns and
-- counts against its user's allowance there. Ranks and codes are given only when it is confirmed.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local grantedView = require('coupon.gen.coupon_view').granted
local index = require 'coupon.campaign.index'
local meta = require('coupon.campaign.meta').get
local reservations = require 'coupon.reservation.reservations'
local rules = require 'coupon.issuing.rules'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'

-- How long a finished reservation is kept, and so how long its idempotency key lasts after that.
local KEPT_FOR = 86400000

local freesAt = context.now + KEPT_FOR
local freesAtText = text.digits(freesAt)

local transitions = { LONGEST_HOLD = 86400000, KEPT_FOR = KEPT_FOR }

-- For each schedule of coupon/campaign/index.lua, the field of a campaign that is never later than its first time.
transitions.SOONEST = { h = 'lapsesAt', x = 'freesAt' }

-- No campaign has this gen.
local ORPHANS = '0'

-- A reservation whose campaigns have all been deleted is an orphan. The record 'meta' stands in for
-- their campaign, with the schedule 'x' alone. This returns it.
function transitions.orphans()
  local orphans = meta()
  orphans.gen = ORPHANS
  return orphans
end

-- Redis does not show what this batch has added to the schedules, so coupon/reservation/settlement.lua asks here.
-- By owner, this has the first time added to 'h' and to 'x', and the 'latest' deadline.
local additions = {}

local function additionsOf(owner)
  local added = additions[owner]
  if added then return added end
  added = { h = math.huge, x = math.huge, latest = 0 }
  additions[owner] = added
  return added
end

transitions.additionsOf = additionsOf

-- 'owner' is a campaign, or transitions.orphans().
local function schedule(letter, owner, reservation, at, atText)
  local field, added = transitions.SOONEST[letter], additionsOf(owner)
  index.schedule(letter, owner.gen, atText, reservation.id)
  if owner[field] == 0 or at < owner[field] then owner[field] = at end
  if at < added[letter] then added[letter] = at end
  if letter == 'h' and at > added.latest then added.latest = at end
  owner.changed = true
  if owner.gen ~= ORPHANS then campaigns.settleLater(owner) end
end

local function gensOf(reservation)
  return text.split(reservation.gens, LIST)
end

local function setDeadline(reservation, deadline)
  local deadlineText = reservations.textOf(deadline)
  for _, campaign in ipairs(reservation.campaigns) do
    if reservation.deadline ~= '' then index.unschedule('h', campaign.gen, reservation.deadline, reservation.id) end
    if campaign.lapsesAt == 0 or deadline > campaign.lapsesBy then campaign.lapsesBy = deadline end
    schedule('h', campaign, reservation, deadline, deadlineText)
  end
  reservation.deadline = deadlineText
end

-- Takes the units, once rules.refusalIfSpent has found them or an offer is owed. 'waves' is what that returned, or nil.
function transitions.hold(reservation, waves)
  local numbers = nil
  for i, campaign in ipairs(reservation.campaigns) do
    local wave = waves and waves[i] and rules.takeFromWave(waves[i]) or ''
    campaign.reserved = campaign.reserved + 1
    users.charge(reservation.user, campaign.gen, nil, wave)
    numbers = numbers and numbers .. LIST .. wave or wave
  end
  if waves then reservation.waves = numbers end
  reservation.state = 'h'
  reservation.heldAt = context.nowText
  setDeadline(reservation, math.min(context.now + reservation.ttl, reservations.latestDeadline(reservation)))
end

function transitions.join(reservation)
  local campaign = reservation.campaigns[1]
  require('coupon.reservation.waitlist').add(campaign.gen, campaign.slots, reservation.id)
  reservation.state = 'w'
  reservation.slot = text.digits(campaign.slots)
  campaign.slots = campaign.slots + 1
  campaign.waitlisted = campaign.waitlisted + 1
  campaign.changed = true
  campaigns.settleLater(campaign) -- for the timer that ends the list when the campaign expires
end

-- Takes a reservation off its list. The caller gives it its next state.
local function leaveList(reservation)
  local campaign, item = reservation.campaigns[1], storage.itemOf(reservation)
  require('coupon.reservation.waitlist').remove(reservation.gens, reservation.slot + 0, reservation.id)
  reservation.state = ''
  storage.replace(reservation.user, item, storage.itemOf(reservation))
  if campaign then
    campaign.waitlisted = campaign.waitlisted - 1
    campaign.changed = true
  end
end

function transitions.offer(reservation)
  leaveList(reservation)
  transitions.hold(reservation)
  reservations.save(reservation, reservations.OFFERED)
end

-- Never shortens a reservation, as the reply may be lost. Returns its view.
function transitions.extend(reservation, wanted)
  local deadline = math.min(wanted, reservations.latestDeadline(reservation))
  if deadline <= reservation.deadline + 0 then return reservations.view(reservation) end
  setDeadline(reservation, deadline)
  return reservations.save(reservation, reservations.EXTENDED)
end

-- Brings a held reservation's deadline forward to the expiry of its campaigns, if that is earlier.
function transitions.shorten(reservation)
  local latest = reservations.latestDeadline(reservation)
  if latest >= reservation.deadline + 0 then return end
  setDeadline(reservation, latest)
  reservations.save(reservation, reservations.SHORTENED)
end

-- Has a finished orphan freed at its usual time.
function transitions.adopt(reservation)
  local at = reservation.endedAt + KEPT_FOR
  schedule('x', transitions.orphans(), reservation, at, reservations.textOf(at))
end

local function conclude(reservation, state)
  reservation.state = state
  reservation.endedAt = context.nowText
  for _, campaign in ipairs(reservation.campaigns) do
    if campaign then schedule('x', campaign, reservation, freesAt, freesAtText) end
  end
  if reservation.names == '' then transitions.adopt(reservation) end
end

local function giveBack(reservation)
  local waves = text.split(reservation.waves, LIST)
  for i, gen in ipairs(gensOf(reservation)) do
    local campaign, wave = reservation.campaigns[i], waves[i] or ''
    index.unschedule('h', gen, reservation.deadline, reservation.id)
    if campaign then
      campaign.reserved = campaign.reserved - 1
      users.refund(reservation.user, gen, wave)
      if wave ~= '' then require('coupon.campaign.waves').giveBack(campaign, wave) end
    else
      users.forget(reservation.user, gen)
    end
  end
end

-- Ends a waiting or held reservation, in the state r(eleased) or e(xpired), with an event of that kind.
function transitions.finish(reservation, state, kind, cause, author)
  if reservation.state == 'w' then leaveList(reservation) else giveBack(reservation) end
  reservation.cause = cause
  conclude(reservation, state)
  reservations.save(reservation, kind, nil, author)
end

function transitions.expire(reservation)
  transitions.finish(reservation, 'e', reservations.EXPIRED, reservations.causeOfLapse(reservation))
end

-- Turns a held reservation into coupons. 'codes' lists a fresh key for each. Returns their views.
function transitions.confirm(reservation, codes)
  local freshKeys, user, keys, views = text.split(codes, LIST), reservation.user, nil, nil
  local waves = reservation.waves ~= '' and text.split(reservation.waves, LIST)
  for i, campaign in ipairs(reservation.campaigns) do
    index.unschedule('h', campaign.gen, reservation.deadline, reservation.id)
    campaign.reserved = campaign.reserved - 1
    local wave = waves and waves[i] or ''
    local key, code, rank, expiry = rules.mint(campaign, user, '', freshKeys[i], 'i', wave, true)
    local view = grantedView(campaign.name, code, 'i', rank, context.nowText, user, expiry, wave)
    keys = keys and keys .. LIST .. key or key
    views = views and views .. PART .. view or view
  end
  reservation.keys = keys
  conclude(reservation, 'c')
  reservations.save(reservation, reservations.CONFIRMED)
  return views
end

-- Forgets a finished reservation.
function transitions.free(reservation)
  local at = text.digits(reservation.endedAt + KEPT_FOR)
  for _, gen in ipairs(gensOf(reservation)) do index.unschedule('x', gen, at, reservation.id) end
  reservations.remove(reservation)
end

return transitions
