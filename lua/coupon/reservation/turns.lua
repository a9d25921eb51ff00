-- What a request to reserve or to confirm gets at its turn, which may come at once or after a wait in line.

local coupons = require 'coupon.issuing.coupons'
local grantedView = require('coupon.gen.coupon_view').granted
local replay = require 'coupon.reservation.replay'
local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local rules = require 'coupon.issuing.rules'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'
local transitions = require 'coupon.reservation.transitions'

local DEFAULT_TTL = 600000
local LONGEST_LIST = 10000000
-- A user's reservations share one entry, which each change of them rewrites.
local MOST_FOR_USER = 1000

local turns = {}

turns.replayReserve = replay.answer

local function defaultTTL(list)
  local ttl = math.huge
  for _, campaign in ipairs(list) do
    if campaign.reserveFor > 0 then ttl = math.min(ttl, campaign.reserveFor) end
  end
  return ttl < math.huge and ttl or DEFAULT_TTL
end

-- Returns a refusal if a request asks for a list that its campaign cannot have.
function turns.refusalIfListless(list, request)
  if not request.waitlist or list[1].waveCount == 0 then return nil end
  return reply.refuse('invalid', 'waitlist does not apply to a campaign with waves', 'waitlist')
end

local function refuseTooMany(campaign)
  local message = 'the user has ' .. MOST_FOR_USER .. ' reservations, with those that finished in the last day'
  return reply.refuse('limit_reached', message, campaign.name)
end

-- The key is noted, or its retry could get a second reservation once this one has had its offer.
local function placeAgain(listed, request)
  if request.receipt ~= '' then
    if storage.hasAtLeast(request.user, MOST_FOR_USER) then return refuseTooMany(listed.campaigns[1]) end
    storage.addAlias(listed, request.receipt, replay.ttlAskedBy(request))
  end
  return reply.OK .. reservations.view(listed)
end

function turns.reserve(list, request)
  local user, campaign = request.user, list[1]
  local joins = request.waitlist and rules.isSoldOut(campaign)
  local listedId = joins and storage.idOnList(user, campaign.gen)
  local listed = listedId and reservations.load(listedId)
  if listed then return placeAgain(listed, request) end

  local listless = turns.refusalIfListless(list, request)
  if listless then return listless end
  local refusal, waves = rules.refusalIfSpent(list, user, request.waves, joins)
  if refusal then return refusal end
  if joins and campaign.waitlisted >= LONGEST_LIST then
    return reply.refuse('sold_out', 'sold out, and its waiting list is full', campaign.name)
  end
  if storage.hasAtLeast(user, MOST_FOR_USER) then return refuseTooMany(campaign) end

  local reservation = reservations.add(request, list, defaultTTL(list))
  if joins then transitions.join(reservation) else transitions.hold(reservation, waves) end
  storage.add(user, storage.itemOf(reservation))
  if joins then return reply.OK .. reservations.save(reservation, reservations.JOINED, campaign.waitlisted) end
  return reply.OK .. reservations.save(reservation, reservations.HELD)
end

-- A coupon that ended with its campaign is shown as revoked. It has no code, as a pool's may be another's by now.
local function couponsOf(reservation)
  local views = {}
  for i, key in ipairs(text.split(reservation.keys, LIST)) do
    local coupon = reservation.campaigns[i] and coupons.find(key)
    if coupon then
      views[#views + 1] = coupons.view(coupon)
    elseif not reservation.campaigns[i] then
      local name = reservations.nameOfDeleted(reservation, i)
      views[#views + 1] = grantedView(name, '', 'v', '', reservation.endedAt, reservation.user, '', '')
    end
  end
  return table.concat(views, PART)
end

-- Returns a refusal unless a reservation is held. One that has lapsed is ended here.
function turns.refusalUnlessHeld(reservation)
  if not reservation then return reservations.NOT_FOUND end
  if reservations.hasLapsed(reservation) then transitions.expire(reservation) end
  local state = reservation.state
  if state == 'h' then return nil end
  if state == 'w' then return reply.refuse('conflict', 'the reservation is still on the waiting list') end
  if state == 'c' then return reply.refuse('conflict', 'the reservation is confirmed') end
  return reply.refuse('expired', state == 'r' and 'the reservation was released' or 'the reservation has expired')
end

-- Returns the reply to confirming a reservation that is not held, or nil if it is.
function turns.replyUnlessHeld(reservation)
  if reservation and reservation.state == 'c' then return reply.REPLAYED .. couponsOf(reservation) end
  return turns.refusalUnlessHeld(reservation)
end

function turns.confirm(reservation, codes)
  return turns.replyUnlessHeld(reservation) or reply.OK .. transitions.confirm(reservation, codes)
end

-- Serves a request that has waited, or might have had to.
function turns.serve(list, request)
  if request.purpose == 'reserve' then return turns.replayReserve(request) or turns.reserve(list, request) end
  return turns.confirm(reservations.load(request.subject), request.codes)
end

return turns
