-- topup: adds to the stock of a campaign with generated codes.
--
-- Arguments  name; add, the units to add; maxStock; receipt, or ''; author
-- Replies    ok or replayed, then the campaign | key_reused | not_found | invalid

local announce = require 'coupon.announce'
local campaigns = require 'coupon.campaigns'
local receipts = require 'core.receipts'
local reply = require 'core.reply'
local text = require 'core.text'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local receipt = receipts.scoped(campaign.gen, args.receipt)
  local earlier, reused = receipts.recall(receipt)
  if reused then return reused end
  if earlier then return reply.REPLAYED .. earlier end

  if campaign.pool then return reply.refuse('invalid', "add does not apply: a pool's stock is its codes", 'add') end
  if campaign.stock + args.add > args.maxStock then
    return reply.refuse('invalid', 'add would take the stock past ' .. text.digits(args.maxStock), 'add')
  end
  campaign.stock = campaign.stock + args.add
  local outcome = announce(campaign, 'S', args.author)
  receipts.remember(receipt, reply.okParts(outcome))
  return outcome
end

return { run = run }
