-- Campaigns. In the main hash, 'c<name>' is a campaign's record and 'g<gen>' is its name.
--
-- A campaign's gen is a number that is never given twice. Everything else refers to
-- the gen, so a new campaign with a deleted one's name inherits nothing.
--
-- In memory, a campaign is its record and two more fields: its 'name', and 'deleted' once the batch has removed it.
-- Whatever else a module knows of a campaign during a batch, it keeps in a table of its own, keyed by the campaign.

local context = require 'core.store.context'
local hash = require 'core.store.hash'
local main = require('core.store.scope').main
local records = require 'core.store.records'
local text = require 'core.store.text'
local waiter_count = require 'core.waiting.waiter_count'

local stored = records.new(main, 'c', require 'coupon.gen.campaign_record')
local listsByNames = {}
-- The campaigns that the batch has read and that have reservations: see coupon/reservation/settlement.lua.
-- It is a list, and also has each campaign as a key.
local toSettle = {}

local function settleLater(campaign)
  if toSettle[campaign] then return end
  toSettle[campaign] = true
  toSettle[#toSettle + 1] = campaign
end

-- Returns a live campaign, or nil.
local function find(name)
  local campaign = records.find(stored, name)
  if not campaign then return nil end
  campaign.name = name
  if campaign.timerAt > 0 or campaign.waitlisted > 0 then settleLater(campaign) end
  return campaign
end

local function notFound(name)
  return require('core.store.reply').refuse('not_found', '', name)
end

-- Returns the campaigns of a list of names, or nil and a refusal.
local function findAll(names)
  local list = listsByNames[names]
  if list then return list end
  list = text.split(names, LIST)
  for i = 1, #list do
    local campaign = find(list[i])
    if not campaign then return nil, notFound(list[i]) end
    list[i] = campaign
  end
  listsByNames[names] = list
  return list
end

-- Returns the live campaign that has a gen, or nil.
local function ofGen(gen)
  local name = hash.get(main, 'g' .. gen)
  return name and find(name) or nil
end

-- Returns a new, blank campaign.
local function add(name, gen)
  local campaign = records.add(stored, name)
  campaign.name = name
  campaign.gen = gen
  campaign.changed = true
  hash.put(main, 'g' .. gen, name)
  return campaign
end

local function remove(campaign)
  records.remove(stored, campaign.name)
  hash.drop(main, 'g' .. campaign.gen)
  listsByNames = {}
  campaign.deleted = true
end

local function lineLength(campaign)
  if waiter_count.get() == 0 then return 0 end
  return require('core.waiting.line').named(campaign.gen).length
end

-- Returns the first of some campaigns that is locked or has a line, or nil.
local function firstContended(list)
  for i = 1, #list do
    local campaign = list[i]
    if campaign.heldUntil > context.now or lineLength(campaign) > 0 then return campaign end
  end
  return nil
end

-- Reports whether a request for some campaigns has nobody and nothing to wait for.
local function areFree(list)
  local now = context.now
  for i = 1, #list do
    local campaign = list[i]
    if campaign.heldUntil > now or lineLength(campaign) > 0 then return false end
    if toSettle[campaign] and require('coupon.campaign.stock').isDue(campaign, now) then return false end
  end
  return true
end

return {
  find = find,
  findAll = findAll,
  ofGen = ofGen,
  notFound = notFound,
  add = add,
  remove = remove,
  firstContended = firstContended,
  areFree = areFree,
  settleLater = settleLater,
  toSettle = toSettle,
  lineLength = lineLength,
}
