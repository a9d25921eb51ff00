-- The rules of issuing. Every refusal is made here, and every coupon except those of coupon/shortcut.lua.
-- That shortcut must leave to these rules any request that one of them could refuse.

local addEvent = require('coupon.events').add
local context = require 'core.context'
local grantedRecord = require('coupon.gen.coupon_record').granted
local guard = require 'core.guard'
local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local issuedEvent = require('coupon.gen.issued_view').encode
local ranks = require 'coupon.ranks'
local text = require 'core.text'
local users = require 'coupon.users'

-- These are called for every coupon of a crowd, where a local is measurably quicker than a field.
local get, put, digits, nowText = hash.get, hash.put, text.digits, context.nowText
local couponHash, userHash = hashes.coupons, hashes.users

-- Counts a refusal for the operator, which takes no memory, and returns it.
local function turnAway(campaign, code, counter)
  campaign[counter] = campaign[counter] + 1
  campaign.changed = true
  return code .. '\29\29' .. campaign.name
end

local function refuseBusy(campaign)
  return turnAway(campaign, 'busy', 'refusedBusy')
end

-- Returns a refusal if a caller that may use only public campaigns has named this one, and it is not.
local function refusalIfPrivate(campaign, publicOnly)
  if publicOnly and not campaign.public then
    return require('core.reply').refuse('forbidden', 'not public', campaign.name)
  end
  return nil
end

-- Returns a refusal unless every campaign is taking requests now. A request is judged by this once, on arrival.
local function refusalIfClosed(list, publicOnly)
  local now = context.now
  for i = 1, #list do
    local forbidden = refusalIfPrivate(list[i], publicOnly)
    if forbidden then return forbidden end
  end
  for i = 1, #list do
    local campaign = list[i]
    if campaign.closesAt > 0 and now >= campaign.closesAt then
      return turnAway(campaign, 'closed', 'refusedClosed')
    elseif now < campaign.opensAt then
      local times = digits(campaign.opensAt) .. text.FIELD .. nowText
      return turnAway(campaign, 'not_open', 'refusedNotOpen') .. text.PART .. times
    elseif campaign.paused then
      return turnAway(campaign, 'paused', 'refusedPaused')
    end
  end
  return nil
end

local function isSoldOut(campaign)
  return campaign.issued - campaign.restocked >= campaign.stock
end

-- Returns a refusal unless a user can have one coupon of each campaign. A request is judged by this at its turn.
local function refusalIfSpent(list, user)
  if get(userHash, user) then
    for i = 1, #list do
      local campaign = list[i]
      if campaign.limit > 0 and users.usage(user, campaign.gen) >= campaign.limit then
        return turnAway(campaign, 'limit_reached', 'refusedLimitReached')
      end
    end
  end
  for i = 1, #list do
    if isSoldOut(list[i]) then return turnAway(list[i], 'sold_out', 'refusedSoldOut') end
  end
  if guard.full then return require('core.reply').FULL end
  return nil
end

-- Gives a user the campaign's next rank, in the state i(ssued) or p(ending). A pool's next code takes
-- the place of the fresh key. Returns the coupon's key, code and rank.
local function mint(campaign, user, receipt, key, state)
  local number, spelling = campaign.issued + 1, ''
  if campaign.pool then
    key, spelling = ranks.codeAt(campaign, number)
  else
    while get(couponHash, key) do key = key .. 'X' end
    ranks.append(campaign, number, key)
  end
  campaign.issued = number
  campaign.changed = true

  local gen, rank = campaign.gen, digits(number)
  local previous = users.charge(user, gen, rank)
  put(couponHash, key, grantedRecord(gen, spelling, previous, receipt, state, rank, nowText, user))
  local code = spelling ~= '' and spelling or key
  if state == 'i' then
    addEvent(issuedEvent(campaign.name, code, state, rank, nowText, user))
  else
    campaign.pending = campaign.pending + 1
    require('coupon.index').addPending(gen, rank)
  end
  return key, code, rank
end

-- Grants one coupon of each campaign, or none. 'codes' lists a fresh key for each. Returns the
-- reply and, on success, the list of the keys.
local function grant(list, user, receipt, codes, state)
  local refusal = refusalIfSpent(list, user)
  if refusal then return refusal end
  local keys, views = text.split(codes, text.LIST), {}
  for i = 1, #list do
    local key, code, rank = mint(list[i], user, receipt, keys[i], state)
    keys[i] = key
    views[i] = require('coupon.gen.coupon_view').granted(list[i].name, code, state, rank, nowText, user)
  end
  if receipt ~= '' then put(hashes.receipts, receipt, table.concat(keys, text.LIST)) end
  return require('core.reply').OK .. table.concat(views, text.PART), keys
end

return {
  refuseBusy = refuseBusy,
  refusalIfPrivate = refusalIfPrivate,
  refusalIfClosed = refusalIfClosed,
  isSoldOut = isSoldOut,
  refusalIfSpent = refusalIfSpent,
  mint = mint,
  grant = grant,
}
