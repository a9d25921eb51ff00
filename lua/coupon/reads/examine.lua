-- examine: reads a stretch of a campaign's codes for the audit, checking each against its indexes.
--
-- Arguments  name; gen; after, the rank to start after; limit
-- Replies    ok, then the last event's number, then an examined view for each rank | not_found

local campaigns = require 'coupon.campaign.campaigns'
local coupons = require 'coupon.issuing.coupons'
local examined_view = require 'coupon.gen.examined_view'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local index = require 'coupon.campaign.index'
local meta = require('coupon.campaign.meta').get
local ranks = require 'coupon.issuing.ranks'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local users = require 'coupon.issuing.users'

local function flawOf(campaign, rank, coupon, latest)
  if coupon.gen ~= campaign.gen or tonumber(coupon.rank) ~= rank then
    return 'has a code that is recorded at another rank or campaign'
  end
  if (coupon.state == 'u') ~= (rank > campaign.issued) then return 'is on the wrong side of the issued count' end
  if coupon.state == 'u' then return '' end
  if coupon.state == 'p' and not index.hasPending(coupon.gen, coupon.rank) then
    return 'is missing from the pending list'
  end
  if (tonumber(latest) or 0) < rank then return "is missing from its user's index" end
  if coupon.receipt == '' then return '' end
  local keys = hash.get(hashes.receipts, coupon.receipt) or ''
  return string.find(keys, coupon.key, 1, true) and '' or 'has lost its receipt'
end

local function examine(campaign, rank, coupon)
  if not coupon then return examined_view.encode('has no record', 0, 0, 0, '') end
  local used, latest, inWave = users.usage(coupon.user, campaign.gen)
  local latestWave, usedInWave = users.readWave(inWave)
  local flaw = flawOf(campaign, rank, coupon, latest)
  return examined_view.encode(flaw, used, latestWave, usedInWave, coupons.view(coupon))
end

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or campaign.gen ~= args.gen then return campaigns.notFound(args.name) end
  local first = args.after + 1
  local last = math.min(args.after + args.limit, campaign.pool and campaign.stock or campaign.issued)
  for rank = first, last do hash.want(hashes.coupons, (ranks.codeAt(campaign, rank))) end

  local byRank = {}
  for rank = first, last do
    local coupon = coupons.find((ranks.codeAt(campaign, rank)))
    if coupon then
      byRank[rank] = coupon
      hash.want(hashes.users, coupon.user)
      hash.want(hashes.receipts, coupon.receipt)
    end
  end
  local parts = { text.digits(meta().events) }
  for rank = first, last do parts[#parts + 1] = examine(campaign, rank, byRank[rank]) end
  return reply.OK .. table.concat(parts, PART)
end

return { run = run }
