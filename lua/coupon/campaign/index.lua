-- The sorted set 'index', ordered by its members:
--
--   c<name>                           a campaign
--   o<name>                           a public one, which is on offer to shoppers
--   p<gen> FIELD <padded rank>        a pending coupon
--   h<gen> FIELD <padded time><id>    the schedule of when a campaign's held reservations lapse
--   x<gen> FIELD <padded time><id>    the schedule of when its finished ones are freed
--
-- The gen 0 has the reservations whose campaigns have all been deleted.

local keys = require 'coupon.gen.keys'
local sorted_set = require 'core.store.sorted_set'
local text = require 'core.store.text'

local set = sorted_set.new(keys.index)

local function pendingStem(gen)
  return 'p' .. gen .. FIELD
end

local function pendingEntry(gen, rank)
  return pendingStem(gen) .. text.padded(rank)
end

local index = {}

function index.addCampaign(name)
  sorted_set.put(set, 'c' .. name, '0')
end

function index.removeCampaign(name)
  sorted_set.remove(set, 'c' .. name)
end

function index.setPublic(name, isPublic)
  if isPublic then
    sorted_set.put(set, 'o' .. name, '0')
  else
    sorted_set.remove(set, 'o' .. name)
  end
end

function index.addPending(gen, rank)
  sorted_set.put(set, pendingEntry(gen, rank), '0')
end

function index.removePending(gen, rank)
  sorted_set.remove(set, pendingEntry(gen, rank))
end

local TIME_DIGITS = 14
local paddedTimes = {}

local function scheduled(letter, gen, timeText, id)
  paddedTimes[timeText] = paddedTimes[timeText] or text.padded(timeText)
  return letter .. gen .. FIELD .. paddedTimes[timeText] .. id
end

-- The gens in whose schedules the batch has put something.
local grown = {}

function index.hasScheduled(gen)
  return grown[gen] == true
end

function index.schedule(letter, gen, timeText, id)
  grown[gen] = true
  sorted_set.put(set, scheduled(letter, gen, timeText, id), '0')
end

function index.unschedule(letter, gen, timeText, id)
  sorted_set.remove(set, scheduled(letter, gen, timeText, id))
end

-- Returns what Redis has in a schedule after a place, which is '' or that of an earlier item. Each item has its
-- 'place', 'timeText' and 'id'. It does not show what the batch has added; see isUnscheduled for what it has removed.
function index.scheduledAfter(letter, gen, place, limit)
  local stem = letter .. gen .. FIELD
  local items = redis.call('ZRANGEBYLEX', keys.index, '(' .. stem .. place, '(' .. stem .. ':', 'LIMIT', '0', limit)
  for i, member in ipairs(items) do
    items[i] = {
      member = member,
      place = string.sub(member, #stem + 1),
      timeText = string.match(string.sub(member, #stem + 1, #stem + TIME_DIGITS), '[1-9]%d*') or '0',
      id = string.sub(member, #stem + TIME_DIGITS + 1),
    }
  end
  return items
end

function index.isUnscheduled(item)
  return set.scores[item.member] == false
end

-- The rest are for reads, so they do not look in the buffer.

function index.namesAfter(name, limit, publicOnly)
  local from, to = '(c', '(d'
  if publicOnly then from, to = '(o', '(p' end
  local names = redis.call('ZRANGEBYLEX', keys.index, from .. name, to, 'LIMIT', '0', limit)
  for i = 1, #names do names[i] = string.sub(names[i], 2) end
  return names
end

function index.pendingRanksAfter(gen, rank, limit)
  local stem = pendingStem(gen)
  local from = '(' .. pendingEntry(gen, text.digits(rank))
  local ranks = redis.call('ZRANGEBYLEX', keys.index, from, '(' .. stem .. ':', 'LIMIT', '0', limit)
  for i = 1, #ranks do ranks[i] = tonumber(string.match(ranks[i], '[1-9]%d*$', #stem + 1)) end
  return ranks
end

function index.hasPending(gen, rank)
  return redis.call('ZSCORE', keys.index, pendingEntry(gen, rank)) ~= false
end

return index
