-- create: makes a campaign, unless the same one exists.
--
-- Arguments  name; spec, the digest of the rest; pool; public; limit; opensAt; closesAt; expiresAt; stock; author;
--            then those of coupon/campaign/settings.lua
-- Replies    ok (made) or replayed (the same again), then the campaign, its waves and its version
--            | conflict | invalid | unavailable

local announce = require 'coupon.feed.announce'
local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.campaign_record'
local context = require 'core.store.context'
local events = require 'coupon.feed.events'
local guard = require 'core.batch.guard'
local index = require 'coupon.campaign.index'
local meta = require('coupon.campaign.meta').get
local promotion = require 'coupon.campaign.settings'
local reply = require 'core.store.reply'
local text = require 'core.store.text'
local version = require 'coupon.campaign.version'

local SETTINGS = { 'spec', 'pool', 'public', 'limit', 'opensAt', 'closesAt', 'expiresAt', 'stock' }

local function run(args)
  local existing = campaigns.find(args.name)
  if existing and existing.spec == args.spec then
    return reply.REPLAYED .. campaigns.view(existing) .. version.parts(existing, true)
  end
  if existing then return reply.refuse('conflict', 'it exists with other settings', args.name) end
  local refusal, plan = promotion.vet(codec.decode(codec.BLANK), args)
  if refusal then return refusal end
  if guard.full then return reply.FULL end

  local counters = meta()
  counters.gens = counters.gens + 1
  counters.changed = true
  local campaign = campaigns.add(args.name, text.digits(counters.gens))
  for _, setting in ipairs(SETTINGS) do campaign[setting] = args[setting] end
  promotion.apply(campaign, args, plan)
  campaign.widestLimit = campaign.limit
  campaign.widestWaveLimit = campaign.waveLimit
  campaign.createdAt = context.nowText
  campaign.firstEvent = text.digits(events.nextNumber())
  index.addCampaign(args.name)
  return announce.change(campaign, 'C', args.author) .. version.parts(campaign, true)
end

return { run = run }
