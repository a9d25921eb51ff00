-- lock: takes a campaign's lock, in the same line as requests for its coupons.
--
-- Arguments  phase; name; secret, of the hold; ttl; wait, the ms until it leaves or asks again; owner;
--            receipt, or ''; number, from an earlier reply, or ''
-- Replies    ok or replayed, then the hold | queued | ok alone (abandoned)
--            | busy | not_found | key_reused | lease_lost (replay of an ended hold) | unavailable

local campaigns = require 'coupon.campaign.campaigns'
local holds = require 'coupon.line.holds'
local places = require 'coupon.line.places'
local queueing = require 'coupon.line.queueing'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'

local function run(args)
  local campaign = campaigns.find(args.name)
  local receipt = campaign and receipts.scoped(campaign.gen, args.receipt) or args.receipt
  local request = {
    id = receipts.digests(receipt) or args.secret,
    caller = args.secret,
    names = args.name,
    user = '',
    receipt = '',
    codes = '',
    ttl = args.ttl,
    phase = args.phase,
    wait = args.wait,
    number = args.number,
    purpose = '',
    subject = '',
    reserveFor = '',
  }

  local earlierSecret, reused = receipts.recall(receipt)
  -- The caller that has spent the receipt asks again if the reply was lost, or slow. If its hold has been
  -- released since, a retry must have had it, and the receipt stands.
  if earlierSecret == args.secret and args.phase == 'poll' and not require('core.idempotency.released').isNoted(args.secret) then
    earlierSecret = nil
  end
  if args.phase == 'abandon' or earlierSecret or reused then
    -- A hold that has the receipt stays, as a retry may have collected it already.
    if earlierSecret ~= args.secret then places.giveUp(request) end
    if args.phase == 'abandon' then return 'ok' end
    if reused then return reused end
    local hold = holds.findLive(earlierSecret)
    if not hold or hold.broken then return reply.refuse('lease_lost') end
    return reply.REPLAYED .. holds.view(hold)
  end

  local hold, outcome = queueing.awaitHold(request)
  if not hold then return outcome end
  campaign.owner = args.owner
  receipts.remember(receipt, args.secret)
  return reply.OK .. holds.view(hold)
end

return { run = run }
