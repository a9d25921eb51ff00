-- withdraw: removes unissued codes from the end of a pool, and leaves as many as are reserved.
--
-- Arguments  name; gen; limit, the most to remove; author; job, which the chunks of one withdrawal share;
--            receipt, of this chunk, or ''
-- Replies    ok or replayed, then a list of the codes, the last first | again (lapses are still being settled)
--            | not_found

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local ranks = require 'coupon.issuing.ranks'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'

local function withdraw(args)
  local campaign = campaigns.find(args.name)
  if not campaign or campaign.gen ~= args.gen then return campaigns.notFound(args.name) end
  settlement.settle(campaign)
  -- A frozen scope settles nothing, so its lapsed reservations keep their codes.
  if stock.isDue(campaign, context.now) and not context.isFrozen then return reply.AGAIN end
  local codes = {}
  for i = 1, math.min(args.limit, stock.left(campaign)) do
    local key, spelling = ranks.codeAt(campaign, campaign.stock)
    codes[i] = spelling ~= '' and spelling or key
    hash.drop(hashes.coupons, key)
    ranks.removeLast(campaign, campaign.stock)
    campaign.stock = campaign.stock - 1
  end
  if codes[1] then announce.change(campaign, 'S', args.author, args.job) end
  return reply.OK .. table.concat(codes, LIST)
end

local function run(args)
  return receipts.once(args.receipt, withdraw, args)
end

return { run = run }
