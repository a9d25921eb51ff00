-- delete: ends a campaign at once, and leaves its records to be reaped.
--
-- Arguments  name; receipt, or ''; author
-- Replies    ok or replayed, then the campaign as it was | key_reused | not_found

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local history = require 'coupon.history'
local index = require 'coupon.index'
local once = require 'coupon.once'
local reaper = require 'coupon.reaper'
local serving = require 'coupon.serving'

local function delete(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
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
