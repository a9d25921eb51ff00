-- The feed. Events are numbered 1, 2, 3. One entry of the stream 'events' holds all those of a
-- commit, as parts, and its id is the last one's number. The entry may have more values. Two are
-- parts that start with an event's place in the entry and FIELD:
--   authors  then the actor, FIELD, and the reason
--   terms    then the expiry, FIELD, and the wave of the coupons from there on. A crowd's coupons
--            share these, so they take no memory for each.
-- The value 'changed' lists the reservations that existed and have changed, for long polls. '*' stands for all.
--
-- The kinds are i(ssued), r(edeemed), n (unredeemed) and v (revoked) for a coupon, and
-- C(reated), U(pdated), S(tocked) and D(eleted) for a campaign. Digits are for a reservation:
-- see coupon/reservation/reservations.lua.

local buffer = require 'core.store.buffer'
local commit = require 'core.store.commit'
local context = require 'core.store.context'
local keys = require 'coupon.gen.keys'
local meta = require('coupon.campaign.meta').get
local text = require 'core.store.text'

local emitted, count = {}, 0
local authors, terms, changed
local lastExpiry, lastWave = '', ''

local function append()
  if count == 0 then return end
  local counters = meta()
  counters.events = counters.events + count
  counters.changed = true
  local id = text.digits(counters.events) .. '-0'
  local events = table.concat(emitted, PART)
  local command = { 'XADD', keys.events, id, 'at', context.nowText, 'events', events }
  if authors then
    command[#command + 1] = 'authors'
    command[#command + 1] = table.concat(authors, PART)
  end
  if terms then
    command[#command + 1] = 'terms'
    command[#command + 1] = table.concat(terms, PART)
  end
  if changed then
    command[#command + 1] = 'changed'
    command[#command + 1] = table.concat(changed, LIST)
  end
  buffer.add(command)
end

commit.register({ stage = commit.COUNT, save = append })

-- Says what the next event's coupon has. Either may be ''.
local function noteTerms(expiry, wave)
  if expiry == lastExpiry and wave == lastWave then return end
  lastExpiry = expiry
  lastWave = wave
  terms = terms or {}
  terms[#terms + 1] = (count + 1) .. FIELD .. expiry .. FIELD .. wave
end

-- The commit must also have an event.
local function noteChanged(id)
  changed = changed or {}
  changed[#changed + 1] = id
end

-- Adds an event that is already encoded.
local function add(event)
  count = count + 1
  emitted[count] = event
end

-- The author may be nil or ''.
local function emit(kind, view, author)
  add(require('coupon.gen.event_view').encode(kind, view))
  if not author or author == '' then return end
  authors = authors or {}
  authors[#authors + 1] = count .. FIELD .. author
end

local function nextNumber()
  return meta().events + count + 1
end

return { noteTerms = noteTerms, noteChanged = noteChanged, add = add, emit = emit, nextNumber = nextNumber }
