-- The rules of issuing. Every refusal is made here, and every coupon except those of coupon/issuing/shortcut.lua.
-- That shortcut must leave to these rules any request that one of them could refuse.

local codec = require 'coupon.gen.coupon_record'
local context = require 'core.store.context'
local events = require 'coupon.feed.events'
local guard = require 'core.batch.guard'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local issuedEvent = require('coupon.gen.issued_view').encode
local ranks = require 'coupon.issuing.ranks'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'

-- These are called for every coupon of a crowd, where a local is measurably quicker than a field.
local get, put, digits, nowText = hash.get, hash.put, text.digits, context.nowText
local couponHash, userHash = hashes.coupons, hashes.users
local addEvent, noteTerms, grantedRecord = events.add, events.noteTerms, codec.granted
local left, now = stock.left, context.now

-- A retry of a pending coupon may wait although its campaigns were not open when it arrived. It then has this in the
-- place of its waves, so that it is judged as a newcomer if the coupon has been taken back by its turn.
local NOT_ADMITTED = 'x'
-- The receipt of a shopper's request ends with this, after its keys. No key is empty.
local BY_SHOPPER = LIST

-- Counts a refusal for the operator, which takes no memory, and returns it.
local function turnAway(campaign, code, counter)
  campaign[counter] = campaign[counter] + 1
  campaign.changed = true
  return code .. PART .. PART .. campaign.name
end

local function refuseBusy(campaign)
  return turnAway(campaign, 'busy', 'refusedBusy')
end

-- Reports whether a shopper may ask a campaign for a coupon. coupon/issuing/shoppers.lua words the refusal.
local function servesShoppers(campaign)
  return campaign.public and campaign.reserveFor == 0
end

-- Returns nil if a campaign is taking requests now. Otherwise it returns the code of the refusal, the counter of
-- those, and for not_open when the campaign or its next wave opens.
local function whyClosed(campaign)
  local opensAt = campaign.opensAt
  if campaign.waveCount > 0 then
    local waves = require 'coupon.campaign.waves'
    local wave = waves.upcoming(campaign)
    if not wave then return 'closed', 'refusedClosed' end
    opensAt = waves.opensAt(campaign, wave)
  elseif now >= stock.endsAt(campaign) then
    return 'closed', 'refusedClosed'
  end
  if now < opensAt then return 'not_open', 'refusedNotOpen', opensAt end
  if campaign.paused then return 'paused', 'refusedPaused' end
end

-- Returns a refusal unless every campaign is taking requests now. A request is judged by this once, on arrival.
local function refusalIfClosed(list)
  for i = 1, #list do
    local code, counter, opensAt = whyClosed(list[i])
    if code then
      local refusal = turnAway(list[i], code, counter)
      return opensAt and refusal .. PART .. digits(opensAt) .. FIELD .. nowText or refusal
    end
  end
  return nil
end

-- Is the verdict of refusalIfClosed, and counts no refusal.
local function areOpen(list)
  for i = 1, #list do
    if whyClosed(list[i]) then return false end
  end
  return true
end

-- Whatever is freed belongs to the waiting list, even while no offers can be made.
local function isSoldOut(campaign)
  return left(campaign) <= 0 or campaign.waitlisted > 0
end

local function isAtLimit(campaign, user)
  return campaign.limit > 0 and users.usage(user, campaign.gen) >= campaign.limit
end

local function turnAwayUntilNextWave(campaign, wave, code, counter)
  local refusal = turnAway(campaign, code, counter)
  local opensAt = require('coupon.campaign.waves').nextOpening(campaign, wave)
  if not opensAt then return refusal end
  return refusal .. PART .. FIELD .. nowText .. FIELD .. digits(opensAt)
end

-- Is refusalIfSpent for the waves.
local function refusalIfWaveSpent(list, user, arrivedIn)
  local waves, found = require 'coupon.campaign.waves', {}
  for i = 1, #list do
    local campaign = list[i]
    if campaign.waveCount > 0 then
      local wave = waves.ofRequest(campaign, arrivedIn and arrivedIn[i])
      if not wave then return refusalIfClosed({ campaign }) end
      found[i] = wave
      local isLimited = campaign.waveLimit > 0 and get(userHash, user)
      if isLimited and users.usageInWave(user, campaign.gen, wave.number) >= campaign.waveLimit then
        return turnAwayUntilNextWave(campaign, wave, 'limit_reached', 'refusedLimitReached')
      end
    end
  end
  for i = 1, #list do
    local wave = found[i]
    if wave and waves.left(list[i], wave) <= 0 then
      return turnAwayUntilNextWave(list[i], wave, 'sold_out', 'refusedSoldOut')
    end
  end
  return nil, found
end

-- Returns a refusal unless a user can have one coupon of each campaign. A request is judged by this at its
-- turn. 'arrivedIn' has the numbers of its waves, if it has waited: see coupon/campaign/waves.lua.
-- 'needsNoStock' is for a request that is content with the waiting list.
--
-- If it may go on and any campaign has waves, the second result has the wave to take from at that campaign's index.
local function refusalIfSpent(list, user, arrivedIn, needsNoStock)
  local isKnown, hasWaves = get(userHash, user), false
  for i = 1, #list do
    local campaign = list[i]
    -- It may have expired while the request waited.
    if campaign.expiresAt > 0 and now >= campaign.expiresAt then
      return turnAway(campaign, 'closed', 'refusedClosed')
    end
    if isKnown and isAtLimit(campaign, user) then
      return turnAway(campaign, 'limit_reached', 'refusedLimitReached')
    end
    if campaign.waveCount > 0 then hasWaves = true end
  end
  local refusal, waves
  if hasWaves then
    refusal, waves = refusalIfWaveSpent(list, user, arrivedIn)
    if refusal then return refusal end
  end
  for i = 1, #list do
    if not needsNoStock and isSoldOut(list[i]) then return turnAway(list[i], 'sold_out', 'refusedSoldOut') end
  end
  if guard.full then return require('core.store.reply').FULL end
  return nil, waves
end

-- Takes a unit from a wave that refusalIfSpent has found. Returns the wave's number.
local function takeFromWave(wave)
  wave.taken = wave.taken + 1
  wave.changed = true
  return wave.numberText
end

-- By campaign, the texts of the 'expiry' and the 'validity' that its new coupons have in this batch.
local knownTerms = {}

local function termsOf(campaign)
  local expiresAt = stock.expiryOf(campaign, now, campaign.validFor)
  local terms = {
    expiry = expiresAt > 0 and digits(expiresAt) or '',
    validity = stock.writeValidity(campaign.validFor),
  }
  knownTerms[campaign] = terms
  return terms
end

-- Whoever changes a campaign's settings must call this.
local function forgetTerms(campaign)
  knownTerms[campaign] = nil
end

-- Gives a user the campaign's next rank, in the state i(ssued) or p(ending). A pool's next code takes
-- the place of the fresh key. 'wave' is the number of the wave that the unit was taken from, or ''. 'wasReserved'
-- says that a reservation has used the user's allowance already. Returns the coupon's key, code, rank and expiry.
local function mint(campaign, user, receipt, key, state, wave, wasReserved)
  local number, spelling = campaign.issued + 1, ''
  if campaign.pool then
    key, spelling = ranks.codeAt(campaign, number)
  else
    while get(couponHash, key) do key = key .. 'X' end
    ranks.append(campaign, number, key)
  end
  campaign.issued = number
  campaign.changed = true

  local gen, rank, terms = campaign.gen, digits(number), knownTerms[campaign] or termsOf(campaign)
  local previous = wasReserved and users.link(user, gen, rank) or users.charge(user, gen, rank, wave)
  local encode = (wave ~= '' or terms.validity ~= '') and codec.withTerms or grantedRecord
  put(couponHash, key, encode(gen, spelling, previous, receipt, state, rank, nowText, user, wave, terms.validity))
  local code = spelling ~= '' and spelling or key
  if state == 'i' then
    noteTerms(terms.expiry, wave)
    addEvent(issuedEvent(campaign.name, code, state, rank, nowText, user))
  else
    campaign.pending = campaign.pending + 1
    require('coupon.campaign.index').addPending(gen, rank)
  end
  return key, code, rank, terms.expiry
end

-- Grants one coupon of each campaign, or none. 'request' has the user, the receipt, codes (a fresh key for each
-- campaign), byShopper and, if it has waited, its waves. Returns the reply and, on success, the list of the keys.
local function grant(list, request, state)
  local user, receipt, arrivedIn = request.user, request.receipt, request.waves
  if arrivedIn and arrivedIn[1] == NOT_ADMITTED then
    local closed = refusalIfClosed(list)
    if closed then return closed end
    arrivedIn = nil
  end
  local refusal, waves = refusalIfSpent(list, user, arrivedIn)
  if refusal then return refusal end
  local keys, views = text.split(request.codes, LIST), {}
  for i = 1, #list do
    local wave = waves and waves[i] and takeFromWave(waves[i]) or ''
    local key, code, rank, expiry = mint(list[i], user, receipt, keys[i], state, wave)
    keys[i] = key
    views[i] = require('coupon.gen.coupon_view').granted(list[i].name, code, state, rank, nowText, user, expiry, wave)
  end
  if receipt ~= '' then
    put(hashes.receipts, receipt, table.concat(keys, LIST) .. (request.byShopper and BY_SHOPPER or ''))
  end
  return require('core.store.reply').OK .. table.concat(views, PART), keys
end

return {
  NOT_ADMITTED = NOT_ADMITTED,
  BY_SHOPPER = BY_SHOPPER,
  refuseBusy = refuseBusy,
  servesShoppers = servesShoppers,
  areOpen = areOpen,
  refusalIfClosed = refusalIfClosed,
  isSoldOut = isSoldOut,
  isAtLimit = isAtLimit,
  takeFromWave = takeFromWave,
  refusalIfSpent = refusalIfSpent,
  forgetTerms = forgetTerms,
  mint = mint,
  grant = grant,
}
