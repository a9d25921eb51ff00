-- remove: takes one unissued code out of a pool. The pool's last code takes its place, as moving
-- every later one up could take a million writes.
--
-- Arguments  name; keys, that the code may have; receipt, or ''; author
-- Replies    ok or replayed, then the campaign | key_reused | not_found | conflict (it is issued, or none is spare)

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.coupon_record'
local coupons = require 'coupon.issuing.coupons'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local ranks = require 'coupon.issuing.ranks'
local receipts = require 'core.idempotency.receipts'
local reply = require 'core.store.reply'
local settlement = require 'coupon.reservation.settlement'
local stock = require 'coupon.campaign.stock'

local function remove(args)
  local campaign = campaigns.find(args.name)
  if not campaign then return campaigns.notFound(args.name) end
  local code = coupons.findTyped(args.keys)
  if not code or code.campaign ~= campaign then return reply.refuse('not_found', 'the campaign has no such code') end
  if code.state ~= 'u' then return reply.refuse('conflict', 'the code has been issued; revoke its coupon instead') end
  settlement.settle(campaign)
  if stock.left(campaign) <= 0 then
    return reply.refuse('conflict', 'every unissued code is needed for a reservation; import another first')
  end

  local lastKey, lastSpelling = ranks.codeAt(campaign, campaign.stock)
  if lastKey ~= code.key then
    ranks.replace(campaign, tonumber(code.rank), lastKey, lastSpelling)
    hash.put(hashes.coupons, lastKey, codec.unissued(campaign.gen, lastSpelling, 'u', code.rank))
  end
  hash.drop(hashes.coupons, code.key)
  ranks.removeLast(campaign, campaign.stock)
  campaign.stock = campaign.stock - 1
  return announce.change(campaign, 'S', args.author)
end

local function run(args)
  return receipts.once(args.receipt, remove, args)
end

return { run = run }
