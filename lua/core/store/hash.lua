-- A Redis hash behind a write-back cache. A batch costs it about one HMGET and one HSET.
-- In 'cache', a field is nil until it has been read, and false if it does not exist.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'

-- unpack fails at 8,000 values, and sooner in the in-process engine.
local MAX_FIELDS = 1000

local function save(hash)
  if hash.size > 2 then buffer.add(hash.hset) end
  if not hash.drops then return end
  local hdel = { 'HDEL', hash.key }
  for _, field in ipairs(hash.drops) do
    -- One that was put again since it was dropped stays.
    if not hash.cache[field] then hdel[#hdel + 1] = field end
  end
  if hdel[3] then buffer.add(hdel) end
end

-- 'hset' is the command that stores what has been put, and 'size' is its length.
local function new(key)
  local hash = {
    key = key,
    cache = {},
    wanted = false,
    hset = false,
    size = 2,
    stage = commit.STORE,
    save = save,
    next = false,
  }
  commit.register(hash)
  return hash
end

-- Marks a field to be fetched along with the next one that is not in the cache.
local function want(hash, field)
  local wanted = hash.wanted
  if not wanted then
    hash.wanted = { field }
    return
  end
  -- Redis would send the value again for each repeat, and it may be long.
  local count = #wanted
  if wanted[count] ~= field then wanted[count + 1] = field end
end

-- Reads fields[first] to fields[last] into the cache. What the batch has changed stays.
local function fetch(hash, fields, first, last)
  local cache = hash.cache
  for from = first, last, MAX_FIELDS do
    local to = from + MAX_FIELDS <= last and from + MAX_FIELDS - 1 or last
    local values = redis.call('HMGET', hash.key, unpack(fields, from, to))
    local offset = from - 1
    for i = 1, #values do
      local field = fields[offset + i]
      if cache[field] == nil then cache[field] = values[i] end
    end
  end
end

-- Returns a field's value, or false.
local function get(hash, field)
  local value = hash.cache[field]
  if value ~= nil then return value end
  local wanted = hash.wanted
  hash.wanted = false
  if wanted and (wanted[2] or wanted[1] ~= field) then
    if wanted[1] ~= field then wanted[#wanted + 1] = field end
    fetch(hash, wanted, 1, #wanted)
    return hash.cache[field]
  end
  value = redis.call('HGET', hash.key, field)
  hash.cache[field] = value
  return value
end

local function put(hash, field, value)
  hash.cache[field] = value
  local hset, size = hash.hset, hash.size + 2
  hash.size = size
  if hset then
    hset[size - 1] = field
    hset[size] = value
  else
    hash.hset = { 'HSET', hash.key, field, value }
  end
end

local function drop(hash, field)
  hash.cache[field] = false
  local drops = hash.drops
  if drops then
    drops[#drops + 1] = field
  else
    hash.drops = { field }
  end
end

return { new = new, want = want, fetch = fetch, get = get, put = put, drop = drop }
