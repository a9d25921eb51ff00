-- delete: ends a campaign at once, and leaves its records to be reaped.
--
-- Arguments  name
-- Replies    ok, then the campaign as it was | not_found

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local index = require 'coupon.index'
local reaper = require 'coupon.reaper'
local serving = require 'coupon.serving'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  reaper.discard(campaign)
  campaigns.remove(campaign)
  index.removeCampaign(args.name)
  serving.advance({ campaign.gen })
  return announce(campaign, 'D')
end

return { run = run }
