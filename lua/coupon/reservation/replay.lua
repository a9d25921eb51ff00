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

-- 'asked' is the ttl that the key was first sent with, or '' if that is not stored.
local function ttlsAgree(reservation, request, asked, isAlias)
  if asked ~= '' then return asked == reservations.askedBy(request) end
  return isAlias or request.reserveFor == '' or request.reserveFor == reservation.ttl
end

-- Returns the reservation that a receipt leads to, the ttl that it was sent with, and whether it is an alias. Or nil.
local function find(user, receipt)
  local id, askedByAlias = storage.idOfReceipt(user, receipt)
  local reservation = id and reservations.load(id)
  if not reservation then return nil end
  return reservation, askedByAlias or reservation.asked, askedByAlias ~= nil
end

-- Is find for a request.
local function findEarlier(request)
  local earlier, asked, isAlias = find(request.user, request.receipt)
  if earlier or not request.sharedReceipt then return earlier, asked, isAlias end
  earlier, asked, isAlias = find(request.user, request.sharedReceipt)
  -- A shared receipt with no 'asked' may be a shopper's. One that has it is the backend's.
  if asked ~= '' then return nil end
  return earlier, asked, isAlias
end

-- Returns the reply to a request whose receipt has made a reservation, or nil.
function replay.replay(request)
  local earlier, asked, isAlias = findEarlier(request)
  if not earlier then return nil end
  -- Only a request for the list can be an alias.
  local isSameList = request.waitlist == (isAlias or earlier.waitlist)
  local isSame = isSameList and namesAgree(earlier, request) and ttlsAgree(earlier, request, asked, isAlias)
  if not isSame then return reply.refuse('key_reused') end
  return reply.REPLAYED .. reservations.view(earlier)
end

-- Is replay for a shopper who may not reserve in these campaigns, because the one that they reserved in is gone.
-- The reply is the same whether or not a private campaign has taken its name.
function replay.replayIfDeleted(request)
  local earlier = findEarlier(request)
  if not earlier or earlier.isWhole or not reservations.isVisibleToOwner(earlier) then return nil end
  return replay.replay(request)
end

return replay
