-- Holds on campaign locks: the expiring fields 'h<secret>'. A campaign is locked while its
-- heldUntil is in the future, by the hold that has its token.
--
-- In memory, a hold is its record and three more fields: its 'secret', the 'campaigns' that it still locks, and
-- 'broken' if one of its campaigns has been deleted, or has had another hold since.

local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.hold_record'
local context = require 'core.store.context'
local expiring = require 'core.store.expiring'
local meta = require('coupon.campaign.meta').get
local text = require 'core.store.text'
local view_codec = require 'coupon.gen.hold_view'

-- Stores a hold, and locks its campaigns until the deadline.
local function save(hold, deadline)
  hold.deadline = deadline
  for _, campaign in ipairs(hold.campaigns) do
    campaign.token = hold.token
    campaign.heldUntil = deadline
    campaign.changed = true
  end
  expiring.put('h' .. hold.secret, codec.encode(hold), deadline + context.LEEWAY)
end

-- Tokens follow the clock, so they keep rising even if the counter is lost.
local function nextToken()
  local counters = meta()
  counters.token = text.digits(math.max((tonumber(counters.token) or 0) + 1, context.micros))
  counters.changed = true
  return counters.token
end

local function take(secret, list, ttl, deadline)
  local hold = { secret = secret, campaigns = list, gens = {}, token = nextToken(), keys = {}, ttl = ttl }
  for i, campaign in ipairs(list) do
    hold.gens[i] = campaign.gen
    campaign.owner = ''
  end
  save(hold, deadline)
  return hold
end

-- Returns a hold that has not been given up, though it may have lapsed; or nil.
local function find(secret)
  local hold = expiring.find('h' .. secret, codec)
  if not hold then return nil end
  hold.secret = secret
  hold.campaigns = {}
  hold.broken = false
  for _, gen in ipairs(hold.gens) do
    local campaign = campaigns.ofGen(gen)
    if campaign and campaign.token == hold.token then
      hold.campaigns[#hold.campaigns + 1] = campaign
    else
      hold.broken = true
    end
  end
  return hold
end

local function findLive(secret)
  local hold = find(secret)
  return hold and hold.deadline > context.now and hold or nil
end

-- Unlocks a hold's campaigns without serving their lines: see serving.release.
local function remove(hold)
  for _, campaign in ipairs(hold.campaigns) do
    campaign.heldUntil = 0
    campaign.changed = true
  end
  expiring.drop('h' .. hold.secret)
end

local function view(hold)
  return view_codec.encode(hold.secret, hold.token, hold.deadline - context.now)
end

return { take = take, save = save, find = find, findLive = findLive, remove = remove, view = view }
