-- Answering a request to reserve whose idempotency key has been used.

local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local storage = require 'coupon.reservation.storage'
local text = require 'core.store.text'

local replay = {}

local function namesAgree(reservation, request)
  local names = text.split(request.names, LIST)
  for i, campaign in ipairs(reservation.campaigns) do
    local name = campaign and campaign.name or reservations.nameOfDeleted(reservation, i)
    if name ~= '' and name ~= names[i] then return false end
  end
  return #names == #reservation.campaigns
end

-- Returns the 'asked' of an alias for a request: see coupon/reservation/storage.lua.
function replay.ttlAskedBy(request)
  return request.reserveFor ~= '' and request.reserveFor or '0'
end

-- To give no ttl, and to give the one that was the default, are the same request.
local function ttlsAgree(reservation, request, askedByAlias)
  if askedByAlias then return askedByAlias == '' or askedByAlias == replay.ttlAskedBy(request) end
  if request.reserveFor == '' then return not reservation.customTTL end
  return request.reserveFor == reservation.ttl
end

-- Returns the reservation that a request's receipt leads to, or nil. For an alias, it also returns its 'asked'.
local function findEarlier(request)
  local id, askedByAlias = storage.idOfReceipt(request.user, request.receipt)
  return id and reservations.load(id), askedByAlias
end

-- Returns the reply to a request whose receipt has made a reservation, or nil.
function replay.answer(request)
  local earlier, askedByAlias = findEarlier(request)
  if not earlier then return nil end
  local isSame = request.waitlist == earlier.waitlist
    and namesAgree(earlier, request)
    and ttlsAgree(earlier, request, askedByAlias)
  -- A migrated key may be the backend's, and lead to a private campaign whose name a public one has taken since.
  local isHidden = request.byShopper and not earlier.isWhole and not reservations.isVisibleToOwner(earlier)
  if isHidden or not isSame then return reply.refuse('key_reused') end
  return reply.REPLAYED .. reservations.view(earlier)
end

-- Is answer for a shopper who may not reserve in these campaigns, because the one that they reserved in is gone.
-- The reply is the same whether or not a private campaign has taken its name.
function replay.answerIfDeleted(request)
  local earlier = findEarlier(request)
  if not earlier or earlier.isWhole or not reservations.isVisibleToOwner(earlier) then return nil end
  return replay.answer(request)
end

return replay
