-- The holders of keys that are shared, by readers or as permits. There can be any number, so a lock's
-- record has only their weight. The sorted set 'queue' lists them, beside each key's waiters:
-- '<key> LIST <token> FIELD <secret> FIELD <weight>'.
--
-- A lease that re-enters a share has the same token, and adds no weight. In the main hash,
-- 'g<token>' counts those, and the weight goes back when the last lease with that token ends.

local hash = require 'core.store.hash'
local keys = require 'lock.gen.keys'
local main = require('core.store.scope').main
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

-- Captures an entry's token, secret and weight.
local ENTRY = '^[^' .. LIST .. ']*' .. LIST .. '(%d+)' .. FIELD .. '([^' .. FIELD .. ']*)' .. FIELD .. '(%d+)$'

local set = sorted_set.new(keys.queue)

local shares = {}

local function entryOf(key, token, secret, weight)
  return key .. LIST .. token .. FIELD .. secret .. FIELD .. text.digits(weight)
end

function shares.add(lock, token, secret, weight, limit)
  local sharing = lock.sharing or { used = 0, capacity = limit, higherLimits = {}, higherWeights = {} }
  lock.sharing = sharing
  lock.changed = true
  if limit ~= sharing.capacity then require('lock.key.limits').add(sharing, weight, limit) end
  sharing.used = sharing.used + weight
  lock.token = '' -- each share has its own
  sorted_set.put(set, entryOf(lock.key, token, secret, weight), '0')
end

local function reentriesOf(token)
  return tonumber(hash.get(main, 'g' .. token) or 0)
end

function shares.reenter(lock, token, secret, weight)
  hash.put(main, 'g' .. token, text.digits(reentriesOf(token) + 1))
  sorted_set.put(set, entryOf(lock.key, token, secret, weight), '0')
end

-- A key has 'sharing' only while some weight is in use.
local function giveBack(lock, weight, limit)
  local sharing = lock.sharing
  lock.changed = true
  if not sharing or sharing.used <= weight then
    lock.sharing = nil
    return
  end
  sharing.used = sharing.used - weight
  if sharing.higherLimits[1] then require('lock.key.limits').remove(sharing, weight, limit) end
end

-- The limit is nil if it is not known.
function shares.remove(lock, token, secret, weight, limit)
  local entry = entryOf(lock.key, token, secret, weight)
  if set.scores[entry] == false then return end -- this batch has removed it already
  sorted_set.remove(set, entry)
  local reentries = reentriesOf(token)
  if reentries > 1 then
    hash.put(main, 'g' .. token, text.digits(reentries - 1))
  elseif reentries == 1 then
    hash.drop(main, 'g' .. token)
  else
    giveBack(lock, weight, limit)
  end
end

local function decode(entry)
  local token, secret, weight = string.match(entry, ENTRY)
  return { entry = entry, token = token, secret = secret, weight = tonumber(weight) }
end

local function read(from, to, limit)
  local found = {}
  for i, entry in ipairs(redis.call('ZRANGEBYLEX', keys.queue, from, to, 'LIMIT', '0', limit)) do
    found[i] = decode(entry)
    hash.want(main, 'l' .. found[i].secret)
  end
  return found
end

-- Returns a key's oldest shares as Redis has them, or those that follow one. FIELD sorts just after LIST.
function shares.list(key, limit, after)
  return read(after and '(' .. after.entry or '[' .. key .. LIST, '(' .. key .. FIELD, limit)
end

-- Is list for the shares as the batch has left them, in no order. It also reports whether Redis may have more.
function shares.current(key, limit)
  local page, found = shares.list(key, limit), {}
  for _, share in ipairs(page) do
    if set.scores[share.entry] == nil then found[#found + 1] = share end
  end
  for entry, score in pairs(set.scores) do
    if score and string.sub(entry, 1, #key + 1) == key .. LIST then found[#found + 1] = decode(entry) end
  end
  return found, #page == limit
end

-- Returns the secrets of the shares with one token, of which there are no more than a family has leases.
-- They include those that this batch has added, as it does when it downgrades a key.
function shares.secretsWith(key, token)
  local start = key .. LIST .. token
  local secrets = {}
  for _, share in ipairs(read('[' .. start .. FIELD, '(' .. start .. ' ', '256')) do
    if set.scores[share.entry] == nil then secrets[#secrets + 1] = share.secret end
  end
  for entry, score in pairs(set.scores) do
    if score and string.sub(entry, 1, #start + 1) == start .. FIELD then
      local _, secret = string.match(entry, ENTRY)
      secrets[#secrets + 1] = secret
    end
  end
  table.sort(secrets)
  return secrets
end

return shares
