-- supply: appends codes to a pool, skipping those that the namespace already has.
--
-- Arguments  name; gen; entries, as coupon/issuing/ranks.lua stores them; dryRun, only to look; author;
--            job, which the chunks of one import share
-- Replies    ok, then a mark for each entry: + (new), = (in this campaign), ~ (in it, but spelled
--            otherwise) or ! (in another) | not_found | unavailable

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.coupon_record'
local guard = require 'core.batch.guard'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local ranks = require 'coupon.issuing.ranks'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local function run(args)
  local campaign = campaigns.find(args.name)
  if not campaign or campaign.gen ~= args.gen then return campaigns.notFound(args.name) end
  if guard.full and not args.dryRun then return reply.FULL end

  local keys, spellings, marks, stockBefore = {}, {}, {}, campaign.stock
  for i, entry in ipairs(args.entries) do
    keys[i], spellings[i] = ranks.parse(entry)
    hash.want(hashes.coupons, keys[i])
  end
  for i, key in ipairs(keys) do
    local stored = hash.get(hashes.coupons, key)
    local existing = stored and codec.decode(stored)
    local owner = existing and campaigns.ofGen(existing.gen)
    if not owner then
      marks[i] = '+'
    elseif owner ~= campaign then
      marks[i] = '!'
    elseif existing.spelling ~= spellings[i] then
      marks[i] = '~'
    else
      marks[i] = '='
    end
    if not owner and not args.dryRun then
      campaign.stock = campaign.stock + 1
      ranks.append(campaign, campaign.stock, args.entries[i])
      hash.put(hashes.coupons, key, codec.unissued(campaign.gen, spellings[i], 'u', text.digits(campaign.stock)))
      -- The code was a deleted campaign's, whose reaping will no longer find its record.
      if existing then require('coupon.reaper').unindex(existing) end
    end
  end
  if campaign.stock > stockBefore then announce.change(campaign, 'S', args.author, args.job) end
  return reply.OK .. table.concat(marks)
end

return { run = run }
