-- delete: ends a campaign at once, and leaves its records to be reaped.
--
-- Arguments  name; receipt, or ''; ifVersion, or ''; author
-- Replies    ok or replayed, then the campaign as it was | key_reused | not_found | stale

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local context = require 'core.context'
local history = require 'coupon.history'
local index = require 'coupon.index'
local once = require 'coupon.once'
local reaper = require 'coupon.reaper'
local serving = require 'coupon.serving'
local version = require 'coupon.version'

-- The reaper ends them. Those that have lapsed already are settled first, so that they keep their cause.
local function leaveReservations(campaign)
  require('coupon.tending').settle(campaign)
  require('coupon.tombstones').put(campaign, context.now + require('coupon.reserving').KEPT_FOR)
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
  local outcome = announce(campaign, 'D', args.author)
  history.remove(campaign)
  if campaign.extended then require('coupon.promotion').remove(campaign) end
  if campaign.timerAt > 0 then require('core.timers').clear('r' .. campaign.gen) end
  if campaign.reserved + campaign.waitlisted > 0 then require('coupon.events').noteChanged('*') end
  return outcome
end

local function run(args)
  return once(args.receipt, delete, args)
end

return { run = run }
