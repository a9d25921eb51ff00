-- lock: takes a campaign's lock, in the same line as requests for its coupons.
--
-- Arguments  phase; name; secret, of the hold; ttl; wait, the ms left to wait; owner;
--            receipt, or ''; number, from an earlier reply, or ''
-- Replies    ok or replayed, then the hold | queued | ok alone (abandoned)
--            | busy | not_found | key_reused | lease_lost (replay of an ended hold) | unavailable

local campaigns = require 'coupon.campaign.campaigns'
local holds = require 'coupon.line.holds'
local locking = require 'coupon.line.locking'
local phases = require 'core.waiting.phases'
local places = require 'coupon.line.places'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local requests = require 'coupon.line.requests'

-- These make a queue of core/waiting/phases.lua. A receipt has the secret of the hold that spent it.

local function isOwnGrant(request, earlierSecret)
  return earlierSecret == request.caller and not require('core.idempotency.released').isNoted(request.caller)
end

local function withdraw(request, earlierSecret)
  -- A hold that has the receipt stays, as a retry may have collected it already.
  if earlierSecret ~= request.caller then places.giveUp(request) end
end

local function replay(_, earlierSecret)
  local hold = holds.findLive(earlierSecret)
  if not hold or hold.broken then return reply.refuse('lease_lost') end
  return reply.REPLAYED .. holds.view(hold)
end

-- Returns what a request with an idempotency key waits under, or ''. It leaves out the rest of the request, so that any
-- retry finds the place; and the gen, so that a caller which has had no reply can name it: see coupon/lock.go.
local function placeKey(args)
  if args.receipt == '' then return '' end
  local keyDigest = receipts.digests(args.receipt)
  return keyDigest .. args.name
end

local function run(args)
  local campaign = campaigns.find(args.name)
  local receipt = campaign and receipts.scoped(campaign.gen, args.receipt) or args.receipt
  local request = requests.new({
    phase = args.phase,
    wait = args.wait,
    number = args.number,
    names = args.name,
    user = '',
    receipt = placeKey(args),
    codes = '',
  }, args.secret, args.ttl)

  local function take(_, isArrival)
    local hold, outcome, waiter = locking.take(request, isArrival)
    if not hold then return outcome, waiter end
    campaign.owner = args.owner
    receipts.remember(receipt, args.secret)
    return reply.OK .. holds.view(hold)
  end

  local queue = {
    recall = function() return receipts.recall(receipt) end,
    isOwnGrant = isOwnGrant,
    withdraw = withdraw,
    replay = replay,
    leave = locking.leave,
    abandon = places.giveUp,
    take = take,
    enqueue = places.enqueue,
  }
  return phases.answer(queue, request)
end

return { run = run }
