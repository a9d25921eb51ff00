-- Finding, showing and storing reservations. coupon/reservation/transitions.lua has their changes of state.

local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.reservation_record'
local context = require 'core.store.context'
local event_view = require 'coupon.gen.event_view'
local events = require 'coupon.feed.events'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local records = require 'core.store.records'
local stock = require 'coupon.campaign.stock'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local view_codec = require 'coupon.gen.reservation_view'

local stored = records.new(storage.hash, '', codec)

local reservations = {
  -- The kinds of event.
  JOINED = '1', HELD = '2', OFFERED = '3', EXTENDED = '4',
  CONFIRMED = '5', RELEASED = '6', EXPIRED = '7', DROPPED = '8', SHORTENED = '9',
  NOT_FOUND = 'not_found' .. PART .. 'there is no such reservation',
}

-- A crowd's reservations share their ttl and their deadline, and writing a number is slow.
local texts = {}

local function textOf(number)
  texts[number] = texts[number] or text.digits(number)
  return texts[number]
end

reservations.textOf = textOf

-- The ids that the batch will need. Their users are known only once they are read.
local wanted = {}

function reservations.want(id)
  hash.want(storage.hash, id)
  wanted[#wanted + 1] = id
end

local function wantUsers()
  local ids = wanted
  wanted = {}
  for _, id in ipairs(ids) do
    local intact, reservation = pcall(records.find, stored, id)
    if intact and reservation then hash.want(hashes.users, reservation.user) end
  end
end

-- What resolve has found for a list of gens that are all live. A crowd's reservations nearly all have the same.
local resolved = {}

local function isCurrent(found)
  for _, campaign in ipairs(found.campaigns) do
    if campaign.deleted then return false end
  end
  return true
end

-- Returns a reservation's 'campaigns', which has false for each that has been deleted; the 'names' of the
-- others; and 'isWhole', if none has been.
local function resolve(gens)
  if resolved[gens] and isCurrent(resolved[gens]) then return resolved[gens] end
  local list, names = text.split(gens, LIST), {}
  for i, gen in ipairs(list) do
    list[i] = campaigns.ofGen(gen) or false
    if list[i] then names[#names + 1] = list[i].name end
  end
  local found = { campaigns = list, names = table.concat(names, LIST), isWhole = #names == #list }
  resolved[gens] = found.isWhole and found or nil
  return found
end

-- Returns a reservation, even if all its campaigns have been deleted; or nil.
function reservations.load(id)
  if wanted[1] then wantUsers() end
  local reservation = records.find(stored, id)
  if not reservation then return nil end
  local found = resolve(reservation.gens)
  reservation.id = id
  reservation.campaigns = found.campaigns
  reservation.names = found.names
  reservation.isWhole = found.isWhole
  return reservation
end

local function tombstoneOf(reservation, i)
  local gen = text.split(reservation.gens, LIST)[i]
  return require('coupon.reservation.tombstones').find(gen) or { name = '', visible = false }
end

-- Returns the name that a reservation's i-th campaign had, or '' if that is not known.
function reservations.nameOfDeleted(reservation, i)
  return tombstoneOf(reservation, i).name
end

function reservations.isVisibleToOwner(reservation)
  for i, campaign in ipairs(reservation.campaigns) do
    if not campaign and not tombstoneOf(reservation, i).visible then return false end
    if campaign and not (campaign.public or campaign.ownerVisible) then return false end
  end
  return true
end

-- Is load for a shopper, or for anyone if that is ''. Another's reservation looks like none at all.
function reservations.findFor(id, shopper)
  local reservation = reservations.load(id)
  if not reservation or shopper == '' then return reservation end
  return reservation.user == shopper and reservations.isVisibleToOwner(reservation) and reservation or nil
end

-- Returns a new reservation for a request and its campaigns. The caller gives it a state.
function reservations.add(request, list, defaultTTL)
  local ttl = tonumber(request.reserveFor) or defaultTTL
  local id, gens = request.subject, list[1].gen
  while hash.get(storage.hash, id) or stored.byId[id] do id = id .. 'X' end
  for i = 2, #list do gens = gens .. LIST .. list[i].gen end
  return records.add(stored, id, {
    id = id, gens = gens, user = request.user, receipt = request.receipt, state = '', createdAt = context.nowText,
    ttl = textOf(ttl), waitlist = request.waitlist, slot = '',
    heldAt = '', deadline = '', endedAt = '', cause = '', waves = '', keys = '',
    customTTL = request.receipt ~= '' and ttl ~= defaultTTL,
    campaigns = list, names = request.names, isWhole = true, isNew = true, changed = true,
  })
end

function reservations.remove(reservation)
  storage.remove(reservation)
  records.remove(stored, reservation.id)
end

function reservations.isOf(reservation, campaign)
  for _, own in ipairs(reservation.campaigns) do
    if own == campaign then return true end
  end
  return false
end

-- Returns when the first of a reservation's campaigns expires, or infinity. After that, its coupon would be dead.
function reservations.latestDeadline(reservation)
  local latest = math.huge
  for _, campaign in ipairs(reservation.campaigns) do
    if campaign.expiresAt > 0 and campaign.expiresAt < latest then latest = campaign.expiresAt end
  end
  return latest
end

-- Returns why a live reservation has lapsed, which is '' if its own time has run out; or nil if it has not.
function reservations.causeOfLapse(reservation)
  if not reservation.isWhole then return 'campaign_deleted' end
  local deadline = reservation.state == 'h' and reservation.deadline + 0 or math.huge
  for _, campaign in ipairs(reservation.campaigns) do
    if stock.hasExpired(campaign, context.now) and campaign.expiresAt <= deadline then return 'campaign_expired' end
  end
  return deadline <= context.now and '' or nil
end

function reservations.hasLapsed(reservation)
  local isLive = reservation.state == 'h' or reservation.state == 'w'
  return isLive and reservations.causeOfLapse(reservation) ~= nil
end

-- Returns the waves that go with a reservation's names.
local function liveWaves(reservation)
  if reservation.isWhole then return reservation.waves end
  local waves = {}
  for i, wave in ipairs(text.split(reservation.waves, LIST)) do
    if reservation.campaigns[i] then waves[#waves + 1] = wave end
  end
  return table.concat(waves, LIST)
end

-- Shows a reservation as it is stored. 'position' is for one that waits.
function reservations.viewAsStored(reservation, position)
  return view_codec.encode(reservation, reservation.state, reservation.deadline,
    position and text.digits(position) or '', reservation.cause, liveWaves(reservation))
end

function reservations.positionOf(reservation)
  if reservation.state ~= 'w' then return nil end
  return require('coupon.reservation.waitlist').positionOf(reservation.gens, reservation.slot + 0, reservation.id)
end

-- Shows a reservation. One that has lapsed is expired, and one that would outlast a campaign is
-- shortened, though no script may have come to it yet.
function reservations.view(reservation)
  if reservations.hasLapsed(reservation) then
    local cause = reservations.causeOfLapse(reservation)
    return view_codec.encode(reservation, 'e', reservation.deadline, '', cause, liveWaves(reservation))
  end
  if reservation.state == 'h' then
    local deadline = math.min(reservation.deadline + 0, reservations.latestDeadline(reservation))
    return view_codec.encode(reservation, 'h', textOf(deadline), '', '', reservation.waves)
  end
  return reservations.viewAsStored(reservation, reservations.positionOf(reservation))
end

-- Stores a changed reservation, along with an event of that kind. Returns its view.
function reservations.save(reservation, kind, position, author)
  local view = reservations.viewAsStored(reservation, position)
  reservation.changed = true
  if author then
    events.emit(kind, view, author)
  else
    events.add(event_view.encode(kind, view))
  end
  if not reservation.isNew then events.noteChanged(reservation.id) end
  return view
end

return reservations
