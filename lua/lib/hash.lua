-- Hashes with a write-back cache, and other writes held until commit.
-- A batch costs one HMGET and one HSET a hash, and a step that raises an
-- error leaves nothing written.

-- unpack fails at 8,000 values, and sooner in the in-process engine.
local MAX_ARGUMENTS = 1000

local hashes, postponed, messages = {}, nil, nil

local function hash(key)
  local h = { key = key, cache = {} }
  hashes[#hashes + 1] = h
  return h
end

-- Marks a field to be fetched along with the next miss.
local function want(h, field)
  local wanted = h.wanted
  if wanted then wanted[#wanted + 1] = field else h.wanted = { field } end
end

-- Returns a field's value, or false.
local function get(h, field)
  local cache = h.cache
  local value = cache[field]
  if value ~= nil then return value end
  local wanted = h.wanted
  if not wanted then
    value = call('HGET', h.key, field)
    cache[field] = value
    return value
  end
  h.wanted = nil
  wanted[#wanted + 1] = field
  for from = 1, #wanted, MAX_ARGUMENTS do
    local values = call('HMGET', h.key, unpack(wanted, from, math.min(from + MAX_ARGUMENTS - 1, #wanted)))
    for i = 1, #values do
      local name = wanted[from + i - 1]
      if cache[name] == nil then cache[name] = values[i] end
    end
  end
  return cache[field]
end

local function put(h, field, value)
  h.cache[field] = value
  local writes = h.writes
  if writes then
    local count = #writes
    writes[count + 1], writes[count + 2] = field, value
  else
    h.writes = { field, value }
  end
end

local function drop(h, field)
  h.cache[field] = false
  local drops = h.drops
  if drops then drops[#drops + 1] = field else h.drops = { field } end
end

local function atCommit(...)
  postponed = postponed or {}
  postponed[#postponed + 1] = { ... }
end

-- Tells a store that one of its callers has news. The message starts with the caller's id.
local function wake(to, message)
  messages = messages or {}
  local list = messages[to]
  if list then list[#list + 1] = message else messages[to] = { message } end
end

local function callInChunks(command, key, values)
  local count = #values
  for from = 1, count, MAX_ARGUMENTS do
    call(command, key, unpack(values, from, from + MAX_ARGUMENTS <= count and from + MAX_ARGUMENTS - 1 or count))
  end
end

-- Applies a table of member -> score, or false to remove it. Returns whether any was added.
local function saveScores(key, scores)
  local added, removed = {}, {}
  for member, score in pairs(scores) do
    if score then
      local count = #added
      added[count + 1], added[count + 2] = score, member
    else
      removed[#removed + 1] = member
    end
  end
  callInChunks('ZADD', key, added)
  callInChunks('ZREM', key, removed)
  return #added > 0
end

local function commit()
  for i = 1, #hashes do
    local h = hashes[i]
    if h.writes then callInChunks('HSET', h.key, h.writes) end
    if h.drops then
      local gone = {}
      for _, field in ipairs(h.drops) do
        if not h.cache[field] then gone[#gone + 1] = field end
      end
      callInChunks('HDEL', h.key, gone)
    end
  end
  for i = 1, postponed and #postponed or 0 do call(unpack(postponed[i])) end
  if messages then
    -- An ACL user may have no channels. Waiters then fall back on polling.
    for to, list in pairs(messages) do redis.pcall('PUBLISH', to, concat(list, PART)) end
  end
end

local main = hash(KEYS[2])
