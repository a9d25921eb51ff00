-- The hash 'reservations', and each user's entry in it. Its fields are:
--
--   <id>           a reservation: see coupon/reservation/reservations.lua. An id has no colon or space.
--   <gen>:...      a node of a waiting list: see coupon/reservation/waitlist.lua
--   SPACE <user>   the user's reservations, the oldest first, until they are freed
--
-- An item of a user's entry is '<receipt><id>:<gen>,'. The gen is there only while it waits on that campaign's list.
-- So the entry also finds a retry's reservation, and a user who is on a list already, with no further index.
-- A further key with which a user asked for the place that they have is the item '<receipt><id>=<asked>,',
-- where 'asked' is the ttl that a retry must give: 0 for none, or empty if any will do.

local budget = require 'core.waiting.budget'
local hash = require 'core.store.hash'
local keys = require 'coupon.gen.keys'

local stored = hash.new(keys.reservations)

local storage = { hash = stored }

function storage.want(user)
  hash.want(stored, ' ' .. user)
end

-- Searching and copying this much of an entry is one unit of the script's effort.
local BYTES_PER_EFFORT = 1024

local function entryOf(user)
  local entry = hash.get(stored, ' ' .. user) or ''
  if #entry > BYTES_PER_EFFORT then budget.exert(#entry / BYTES_PER_EFFORT) end
  return entry
end

-- Returns the item that a reservation has in its present state.
function storage.itemOf(reservation)
  return reservation.receipt .. reservation.id .. ':' .. (reservation.state == 'w' and reservation.gens or '') .. ','
end

function storage.has(user, item)
  return string.find(entryOf(user), item, 1, true) ~= nil
end

function storage.add(user, item)
  hash.put(stored, ' ' .. user, entryOf(user) .. item)
end

-- With '' as the new item, this removes the old.
function storage.replace(user, old, new)
  local entry = entryOf(user)
  local from, to = string.find(entry, old, 1, true)
  if not from then return end
  entry = string.sub(entry, 1, from - 1) .. new .. string.sub(entry, to + 1)
  if entry == '' then
    hash.drop(stored, ' ' .. user)
  else
    hash.put(stored, ' ' .. user, entry)
  end
end

function storage.addAlias(reservation, receipt, asked)
  storage.add(reservation.user, receipt .. reservation.id .. '=' .. asked .. ',')
end

-- Removes a reservation's item, and its aliases.
function storage.remove(reservation)
  local user, alias = reservation.user, reservation.id .. '='
  if storage.has(user, alias) then
    hash.put(stored, ' ' .. user, (string.gsub(entryOf(user), '[^,]*' .. alias .. '%d*,', '')))
  end
  storage.replace(user, storage.itemOf(reservation), '')
end

-- Returns the id of the reservation that a receipt leads to, or nil. For an alias, it also returns its 'asked'.
function storage.idOfReceipt(user, receipt)
  if receipt == '' then return nil end
  local entry = entryOf(user)
  if entry == '' then return nil end
  local _, to = string.find(entry, receipt, 1, true)
  if not to then return nil end
  return string.match(entry, '^[0-9A-Z]+', to + 1), string.match(entry, '^[0-9A-Z]+=(%d*)', to + 1)
end

-- An id is ASCII, and no byte of a receipt is.
local ID = '([0-9A-Z]+):'
-- No item is longer.
local ITEM_BYTES = 64

-- Returns the id with which a user waits on a campaign's list, or nil.
function storage.idOnList(user, gen)
  local entry = entryOf(user)
  local at = string.find(entry, ':' .. gen .. ',', 1, true)
  return at and string.match(string.sub(entry, math.max(at - ITEM_BYTES, 1), at), ID .. '$')
end

function storage.idsOf(user)
  local ids = {}
  for id in string.gmatch(entryOf(user), ID) do ids[#ids + 1] = id end
  return ids
end

-- Reports whether a user has at least so many reservations and aliases. An alias for any ttl does not count: only
-- internal/migrate leaves those, as the second spelling of a key that is counted already.
function storage.hasAtLeast(user, count)
  local entry = entryOf(user)
  return #entry > count and select(2, string.gsub(entry, '[^=],', '')) >= count
end

return storage
