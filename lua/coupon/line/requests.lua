-- Requests that may have to wait for campaigns. A request is a call of core/waiting/phases.lua, and has:
--   phase, wait  as its step got them
--   id           under which it waits: its receipt if it has one, so that a retry finds it, and otherwise its caller
--   number       from an earlier reply, or ''
--   repeats      set if an earlier request with its receipt has pending coupons
-- and those fields of a waiter record that its caller chooses: caller, names, user, receipt, codes, ttl, purpose,
-- subject, reserveFor, and if they apply waitlist, byShopper and waves.

local rules = require 'coupon.issuing.rules'

local requests = {}

-- Returns the request of a call with the issue step's arguments.
function requests.new(args, caller, ttl)
  return {
    phase = args.phase,
    wait = args.wait,
    id = args.receipt ~= '' and args.receipt or caller,
    number = args.number or '',
    repeats = false,
    caller = caller,
    names = args.names,
    user = args.user,
    receipt = args.receipt,
    codes = args.codes,
    ttl = ttl,
    purpose = '',
    subject = '',
    reserveFor = '',
  }
end

local function refusalToShopper(args)
  return args.publicOnly and require('coupon.issuing.shoppers').refusalToIssue(args) or nil
end

-- Returns a refusal if an arriving request for coupons names a campaign that its caller may not use.
function requests.refusalIfForbidden(args)
  return args.phase == 'arrive' and refusalToShopper(args) or nil
end

-- Judges a request for coupons as an arrival, which one that has lost its place is again. Returns a refusal, or nil.
function requests.admit(list, request, args)
  local forbidden = args.phase ~= 'arrive' and refusalToShopper(args)
  if forbidden then return forbidden end
  if not request.repeats then return rules.refusalIfClosed(list) end
  if not rules.areOpen(list) then request.waves = { rules.NOT_ADMITTED } end
  return nil
end

return requests
