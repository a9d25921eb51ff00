-- delete: ends a campaign at once, and leaves its records to be reaped.
--
-- Arguments  name; receipt, or ''; ifVersion, or ''; author
-- Replies    ok or replayed, then the campaign as it was | key_reused | not_found | stale

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local history = require 'coupon.feed.history'
local index = require 'coupon.campaign.index'
local reaper = require 'coupon.reaper'
local receipts = require 'core.idempotency.receipts'
local serving = require 'coupon.line.serving'
local settings = require 'coupon.campaign.settings'
local settlement = require 'coupon.reservation.settlement'
local tombstones = require 'coupon.reservation.tombstones'
local transitions = require 'coupon.reservation.transitions'
local version = require 'coupon.campaign.version'

-- The reaper ends them. Those that have lapsed already are settled first, so that they keep their cause.
local function leaveReservations(campaign)
  settlement.settle(campaign)
  tombstones.put(campaign, context.now + transitions.KEPT_FOR)
end

local function delete(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local stale = version.refusalIfStale(campaign, args.ifVersion)
  if stale then return stale end
  if campaign.lapsesAt > 0 or campaign.freesAt > 0 or campaign.waitlisted > 0 then leaveReservations(campaign) end
  reaper.discard(campaign)
  campaigns.remove(campaign)
  index.removeCampaign(args.name)
  serving.advance({ campaign.gen })
  local outcome = announce.change(campaign, 'D', args.author)
  history.remove(campaign)
  settings.remove(campaign)
  if campaign.timerAt > 0 then require('core.waiting.timers').clear('r' .. campaign.gen) end
  if campaign.reserved + campaign.waitlisted > 0 then require('coupon.feed.events').noteChanged('*') end
  return outcome
end

local function run(args)
  -- The receipt is not tied to a gen, so a late repeat leaves alone a new campaign of the same name.
  return receipts.once(args.receipt, delete, args)
end

return { run = run }
