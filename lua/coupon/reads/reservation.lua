-- reservation: finds a reservation.
--
-- Arguments  id; shopper, whose it must be, or ''
-- Replies    ok, then the reservation, then the last event's number, then the name of a campaign that
--            must be settled before it is up to date and stored so, or '' | not_found

local context = require 'core.store.context'
local meta = require('coupon.campaign.meta').get
local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'

local function dueCampaignOf(reservation)
  if reservation.state ~= 'w' and not reservations.hasLapsed(reservation) then return '' end
  for _, campaign in ipairs(reservation.campaigns) do
    if campaign and stock.isDue(campaign, context.now) then return campaign.name end
  end
  return ''
end

local function run(args)
  local reservation = reservations.findFor(args.id, args.shopper)
  if not reservation then return reservations.NOT_FOUND end
  local parts = { reservations.view(reservation), text.digits(meta().events), dueCampaignOf(reservation) }
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
