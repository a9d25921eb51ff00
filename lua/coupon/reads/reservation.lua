-- reservation: finds a reservation.
--
-- Arguments  id; shopper, whose it must be, or ''
-- Replies    ok, then the reservation, then the last event's number, then the name of a campaign that
--            must be tended before a waiting one is up to date, or '' | not_found

local context = require 'core.context'
local meta = require 'coupon.meta'
local reply = require 'core.reply'
local reservations = require 'coupon.reservations'
local stock = require 'coupon.stock'
local text = require 'core.text'

local function run(args)
  local reservation = reservations.findFor(args.id, args.shopper)
  if not reservation then return reservations.NOT_FOUND end
  local isDue = reservation.state == 'w' and stock.isDue(reservation.campaigns[1], context.now)
  local parts = { reservations.view(reservation), text.digits(meta().events), isDue and reservation.names or '' }
  return reply.OK .. table.concat(parts, text.PART)
end

return { run = run }
