-- release: gives a reservation's units back, or takes it off its list. One that has ended already stays as it is.
--
-- Arguments  id; shopper, whose it must be, or ''; author
-- Replies    ok | not_found | conflict (it is confirmed)

local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local transitions = require 'coupon.reservation.transitions'

local function prefetch(args)
  reservations.want(args.id)
end

local function run(args)
  local reservation = reservations.findFor(args.id, args.shopper)
  if not reservation then return reservations.NOT_FOUND end
  if reservation.state == 'c' then
    return reply.refuse('conflict', 'the reservation is confirmed; revoke its coupons instead')
  end
  if reservations.hasLapsed(reservation) then
    transitions.expire(reservation)
  elseif reservation.endedAt == '' then
    transitions.finish(reservation, 'r', reservations.RELEASED, '', args.author)
  end
  return 'ok'
end

local function refusalIfForbidden(args)
  return args.shopper ~= '' and not reservations.findFor(args.id, args.shopper) and reservations.NOT_FOUND or nil
end

return { prefetch = prefetch, run = run, refusalIfForbidden = refusalIfForbidden }
