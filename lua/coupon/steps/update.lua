-- update: changes a campaign's settings.
--
-- Arguments  name; then paused, public, limit, opensAt, closesAt and expiresAt, each nil to keep it;
--            receipt, or ''; ifVersion, or ''; author; then those of coupon/campaign/settings.lua
-- Replies    ok or replayed, then the campaign, its waves and its version
--            | key_reused | not_found | stale | invalid | unavailable
--            | again (the reservations that its expiry has ended are still being settled)

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local promotion = require 'coupon.campaign.settings'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'
local version = require 'coupon.campaign.version'

local SETTINGS = { 'paused', 'public', 'limit', 'opensAt', 'closesAt', 'expiresAt' }

-- Lowering a limit takes nothing back, so the audit needs the widest that there has been. 0 is the widest of all.
local function wider(widest, limit)
  if widest == 0 or limit == 0 then return 0 end
  return math.max(widest, limit)
end

local function update(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local stale = version.refusalIfStale(campaign, args.ifVersion)
  if stale then return stale end
  settlement.settle(campaign) -- under the settings that it fell due in
  -- Moving an expiry that has passed would revive the reservations that are not yet stored as expired.
  local hasUnsettledExpiry = stock.hasExpired(campaign, context.now) and stock.isDue(campaign, context.now)
  if args.expiresAt and hasUnsettledExpiry then return reply.AGAIN end
  local opensAt = args.opensAt or campaign.opensAt
  local closesAt = args.closesAt or campaign.closesAt
  if closesAt > 0 and closesAt <= opensAt then
    return reply.refuse('invalid', 'closes_at must be after opens_at', 'closes_at')
  end
  local refusal, plan = promotion.vet(campaign, args)
  if refusal then return refusal end
  if guard.full and (plan or args.setsMetadata) then return reply.FULL end

  local differs = promotion.apply(campaign, args, plan)
  for _, setting in ipairs(SETTINGS) do
    if args[setting] ~= nil and args[setting] ~= campaign[setting] then
      campaign[setting] = args[setting]
      differs = true
    end
  end
  require('coupon.campaign.waves').forgetUpcoming(campaign)
  require('coupon.issuing.rules').forgetTerms(campaign)
  if not differs then return reply.OK .. campaigns.view(campaign) .. version.parts(campaign, true) end

  campaign.widestLimit = wider(campaign.widestLimit, campaign.limit)
  local isUnused = campaign.issued == 0 and stock.taken(campaign) == 0
  campaign.widestWaveLimit = isUnused and campaign.waveLimit or wider(campaign.widestWaveLimit, campaign.waveLimit)
  return announce.change(campaign, 'U', args.author) .. version.parts(campaign, true)
end

local function run(args)
  return receipts.once(args.receipt, update, args)
end

return { run = run }
