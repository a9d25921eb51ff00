-- settle: settles some of what is due among a campaign's reservations, for a caller who found that there is some.
--
-- Arguments  name
-- Replies    ok | again (held reservations that outlast the campaign may be left)

local campaigns = require 'coupon.campaign.campaigns'
local reply = require 'core.store.reply'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return 'ok' end
  settlement.settle(campaign)
  return stock.owesShortening(campaign) and reply.AGAIN or 'ok'
end

return { run = run }
