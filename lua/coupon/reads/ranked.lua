-- ranked: lists a campaign's coupons in rank order.
--
-- Arguments  name; gen, that the cursor belongs to, or ''; after, the rank to start after; limit; pendingOnly
-- Replies    ok, then the next cursor or '', then each coupon | not_found | internal

local campaigns = require 'coupon.campaign.campaigns'
local coupons = require 'coupon.issuing.coupons'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local index = require 'coupon.campaign.index'
local ranks = require 'coupon.issuing.ranks'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

-- Returns the page's ranks, and one more if there is another page.
local function ranksWanted(campaign, args)
  if args.pendingOnly then return index.pendingRanksAfter(campaign.gen, args.after, args.limit + 1) end
  local wanted = {}
  for i = 1, math.min(args.limit + 1, campaign.issued - args.after) do wanted[i] = args.after + i end
  return wanted
end

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or args.gen ~= '' and args.gen ~= campaign.gen then return campaigns.notFound(args.name) end
  local wanted, keys = ranksWanted(campaign, args), {}
  for i = 1, math.min(#wanted, args.limit) do
    keys[i] = ranks.codeAt(campaign, wanted[i])
    hash.want(hashes.coupons, keys[i])
  end

  local parts = { #wanted > args.limit and campaign.gen .. '.' .. text.digits(wanted[args.limit]) or '' }
  for i, key in ipairs(keys) do
    local coupon = coupons.find(key)
    if not coupon then return reply.refuse('internal', 'a record is missing; run the audit', args.name) end
    parts[i + 1] = i == 1 and coupons.described(coupon) or coupons.view(coupon)
  end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
