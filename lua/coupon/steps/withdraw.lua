-- withdraw: removes unissued codes from the end of a pool, and leaves as many as are reserved.
--
-- Arguments  name; gen; limit, the most to remove; author;
--            job, which the chunks of one withdrawal share
-- Replies    ok, then how many were removed | again (lapses are still being settled) | not_found

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local ranks = require 'coupon.ranks'
local reply = require 'core.reply'
local stock = require 'coupon.stock'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or campaign.gen ~= args.gen then return campaigns.notFound(args.name) end
  if campaign.extended then require('coupon.tending').settle(campaign) end
  if stock.isDue(campaign, require('core.context').now) then return reply.AGAIN end
  local count = math.min(args.limit, stock.left(campaign))
  for _ = 1, count do
    hash.drop(hashes.coupons, (ranks.codeAt(campaign, campaign.stock)))
    ranks.removeLast(campaign, campaign.stock)
    campaign.stock = campaign.stock - 1
  end
  if count > 0 then announce(campaign, 'S', args.author, args.job) end
  return reply.OK .. count
end

return { run = run }
