-- A Redis sorted set whose changes wait for the commit. A range read from Redis does not show
-- them, so whoever reads one consults 'scores': a member's new score, or false once it is removed.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'

local function save(set)
  local zadd, size, zrem = set.zadd, set.size, { 'ZREM', set.key }
  for member, score in pairs(set.scores) do
    if score then
      size = size + 2
      zadd[size - 1] = score
      zadd[size] = member
    else
      zrem[#zrem + 1] = member
    end
  end
  if zadd[3] then buffer.add(zadd) end
  if zrem[3] then buffer.add(zrem) end
end

-- 'zadd' is the command that adds the fresh members, and 'size' is its length.
local function new(key)
  local set = { key = key, scores = {}, zadd = { 'ZADD', key }, size = 2, stage = commit.STORE, save = save }
  commit.register(set)
  return set
end

-- The score is text. It is '0' in a set that is ordered by its members.
local function put(set, member, score)
  set.scores[member] = score
end

-- Is put with the score 0, and quicker, for a member that the batch has not touched and will not look for.
local function putFresh(set, member)
  local zadd, size = set.zadd, set.size + 2
  zadd[size - 1] = '0'
  zadd[size] = member
  set.size = size
end

local function remove(set, member)
  set.scores[member] = false
end

return { new = new, put = put, putFresh = putFresh, remove = remove }
