-- campaign: reads one campaign, and the feed's extent at the same moment.
--
-- Arguments  name; withWaves
-- Replies    ok, then the campaign, then the stretch of the feed that is kept,
--            then if withWaves its waves and its version | not_found

local campaigns = require 'coupon.campaign.campaigns'
local feed_view = require 'coupon.gen.feed_view'
local meta = require('coupon.campaign.meta').get
local reply = require 'core.store.reply'
local view = require 'coupon.campaign.view'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local feed = feed_view.encode(meta().trimmed, meta().events)
  local waves = args.withWaves and require('coupon.campaign.version').parts(campaign, true) or ''
  return reply.OK .. view.of(campaign) .. PART .. feed .. waves
end

return { run = run }
