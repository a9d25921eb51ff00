-- Campaigns and the namespace's counters.
--
-- KEYS[2] hash: 'meta'; 'c<name>' a campaign; 'g<gen>' the name of a live campaign; the lines
-- KEYS[9] sorted set, by text: 'c<name>' for listing; 'p<gen> FIELD <rank>' for pending coupons
-- KEYS[10] stream of events. An entry holds a batch's events, and its id is the last one's number.
--
-- A campaign's gen is a number that is never given twice. Everything else
-- refers to the gen, so a new campaign of a deleted name inherits nothing.

local INDEX, EVENTS = KEYS[9], KEYS[10]

local META = { 'format', 'token', 'trash', 'gens', 'events', 'trimmed', numbers = 4 }
local CAMPAIGN = {
  'gen', 'spec', 'token', 'owner',
  'pool', 'public', 'paused', 'limit', 'widestLimit', 'opens', 'closes', 'expires', 'created', 'firstEvent',
  'stock', 'issued', 'restocked', 'redeemed', 'revoked', 'pending', 'heldUntil',
  'sold_out', 'limit_reached', 'not_open', 'was_paused', 'closed', 'busy',
  numbers = 5,
}

want(main, 'meta')

local storedMeta
local function meta()
  storedMeta = storedMeta or decode(get(main, 'meta') or FORMAT .. '', META)
  return storedMeta
end

local campaigns = {}

local function adopt(name, c)
  c.name, c.line = name, lineOf(c.gen)
  -- A user's entry has one such section for each campaign: allowance used, then latest rank.
  c.section = ',' .. c.gen .. ':'
  c.pattern = c.section .. '(%d+):(%d+)'
  campaigns[name] = c
  return c
end

-- Returns a live campaign, or false.
local function campaign(name)
  local c = campaigns[name]
  if c ~= nil then return c end
  local text = get(main, 'c' .. name)
  return text and adopt(name, decode(text, CAMPAIGN))
end

local function campaignOf(gen)
  local name = get(main, 'g' .. gen)
  return name and campaign(name)
end

local function unknown(name)
  return refuse('not_found', '', name)
end

local function campaignView(c)
  return c.name .. FIELD .. now .. FIELD .. c.line.length .. FIELD .. encode(c, CAMPAIGN)
end
