-- extend: has a held reservation last until a ttl from now, if that is later. The expiry of a campaign caps it.
--
-- Arguments  id; ttl
-- Replies    ok, then the reservation | not_found | expired | conflict (it is waiting or confirmed) | invalid

local context = require 'core.store.context'
local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local transitions = require 'coupon.reservation.transitions'
local turns = require 'coupon.reservation.turns'

local function run(args)
  local reservation = reservations.load(args.id)
  local refusal = turns.refusalUnlessHeld(reservation)
  if refusal then return refusal end
  if context.now + args.ttl > reservation.heldAt + transitions.LONGEST_HOLD then
    return reply.refuse('invalid', 'ttl would hold the reservation for more than 24 hours in all', 'ttl')
  end
  return reply.OK .. transitions.extend(reservation, context.now + args.ttl)
end

return { run = run }
