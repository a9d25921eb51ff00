-- update: changes a campaign's settings.
--
-- Arguments  name; receipt, or ''; sortedReceipt, or '': see coupon/digest.go; ifVersion, or ''; author;
--            then those of coupon/campaign/settings.lua
-- Replies    ok or replayed, then the campaign, its waves and its version
--            | key_reused | not_found | stale | invalid | unavailable
--            | again (the reservations that its expiry has ended are still being settled) | rewound (they cannot be)

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local guard = require 'core.batch.guard'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local settings = require 'coupon.campaign.settings'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'
local version = require 'coupon.campaign.version'
local view = require 'coupon.campaign.view'

local function update(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local stale = version.refusalIfStale(campaign, args.ifVersion)
  if stale then return stale end
  settlement.settle(campaign) -- under the settings that it fell due in
  -- Moving an expiry that has passed would revive the reservations that are not yet stored as expired.
  local hasUnsettledExpiry = stock.hasExpired(campaign, context.now) and stock.isDue(campaign, context.now)
  if args.expiresAt and hasUnsettledExpiry and guard.stopped then
    return reply.refuse('rewound', 'an expiry that has passed cannot move while the namespace is stopped, ' ..
      'as reservations have yet to end. Run `firstcome accept-loss` first.')
  end
  if args.expiresAt and hasUnsettledExpiry then return reply.AGAIN end
  local refusal, plan = settings.vet(campaign, args)
  if refusal then return refusal end
  if guard.full and (plan or args.metadata) then return reply.FULL end

  if not settings.apply(campaign, args, plan) then
    return reply.OK .. view.of(campaign) .. version.parts(campaign, true)
  end
  rules.forgetTerms(campaign)
  return announce.change(campaign, 'U', args.author) .. version.parts(campaign, true)
end

local function updateOnce(args)
  return receipts.once(args.receipt, update, args)
end

-- The sorted receipt comes first, as the other would take the same metadata in another order for a reused key.
local function run(args)
  return receipts.once(args.sortedReceipt, updateOnce, args)
end

return { run = run }
