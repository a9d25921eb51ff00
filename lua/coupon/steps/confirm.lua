-- confirm: turns a held reservation into coupons. It waits in line only while a campaign is locked, as the
-- lock's holder may need its coupon to keep the top rank.
--
-- Arguments  phase; id; wait, the ms left to wait;
--            codes, a fresh one for each campaign, which also identify the caller
-- Replies    ok or replayed, then each coupon | again, then how many codes it needs | queued
--            | not_found | expired | conflict (it is waiting) | busy | outcome_unknown

local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local reply = require 'core.store.reply'
local reservations = require 'coupon.reservation.reservations'
local text = require 'core.store.text'
local transitions = require 'coupon.reservation.transitions'
local turns = require 'coupon.reservation.turns'

-- So that a reservation outlasts its caller's place in the line.
local MARGIN = 1000

local function prefetch(args)
  reservations.want(args.id)
  hash.want(hashes.coupons, args.codes)
end

local function isLocked(reservation)
  for _, campaign in ipairs(reservation.campaigns) do
    if campaign.heldUntil > context.now then return true end
  end
  return false
end

local function inLine(args, reservation)
  local request = {
    id = args.codes, caller = args.codes, names = reservation.names, user = reservation.user, receipt = '',
    codes = args.codes, ttl = 0, phase = args.phase, wait = args.wait, number = '',
    purpose = 'confirm', subject = args.id, reserveFor = '',
  }
  if not reservation.isWhole then
    -- The line tells all its waiters not_found when a campaign is deleted, but this caller may have taken a payment.
    require('coupon.line.places').leave(request)
    return turns.replyUnlessHeld(reservation)
  end
  local function replay() return turns.replyUnlessHeld(reservation) end
  local outcome = require('coupon.line.queueing').awaitTurn(request, replay, function() end)
  -- It arrived in time, so the lock must not cost it the reservation.
  if args.phase == 'arrive' and string.find(outcome, '^queued') then
    local latest = reservation.heldAt + transitions.LONGEST_HOLD
    transitions.extend(reservation, math.min(context.now + args.wait + MARGIN, latest))
  end
  return outcome
end

local function run(args)
  local reservation = reservations.load(args.id)
  if not reservation then return reservations.NOT_FOUND end
  if args.phase ~= 'arrive' then return inLine(args, reservation) end
  local outcome = turns.replyUnlessHeld(reservation)
  if outcome then return outcome end
  local needed = #reservation.campaigns
  if needed > 1 and #text.split(args.codes, LIST) < needed then return reply.AGAIN .. PART .. needed end
  if isLocked(reservation) then return inLine(args, reservation) end
  return reply.OK .. transitions.confirm(reservation, args.codes)
end

return { prefetch = prefetch, run = run }
