-- create: makes a campaign, unless the same one exists.
--
-- Arguments  name; digests, of the request: see coupon/digest.go; pool; stock; author;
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
local reply = require 'core.store.reply'
local settings = require 'coupon.campaign.settings'
local text = require 'core.store.text'
local version = require 'coupon.campaign.version'
local view = require 'coupon.campaign.view'

local function isRepeat(campaign, digests)
  for _, stored in ipairs(text.split(campaign.spec, LIST)) do
    for _, digest in ipairs(digests) do
      if digest == stored then return true end
    end
  end
  return false
end

local function addBlank(args)
  local counters = meta()
  counters.gens = counters.gens + 1
  counters.changed = true
  local campaign = campaigns.add(args.name, text.digits(counters.gens))
  campaign.spec = table.concat(args.digests, LIST)
  campaign.pool = args.pool
  campaign.stock = args.stock
  campaign.createdAt = context.nowText
  campaign.firstEvent = text.digits(events.nextNumber())
  index.addCampaign(args.name)
  return campaign
end

local function run(args)
  local existing = campaigns.find(args.name)
  if existing and isRepeat(existing, args.digests) then
    return reply.REPLAYED .. view.of(existing) .. version.parts(existing, true)
  end
  if existing then return reply.refuse('conflict', 'it exists with other settings', args.name) end
  local refusal, plan = settings.vet(codec.decode(codec.BLANK), args)
  if refusal then return refusal end
  if guard.full then return reply.FULL end

  local campaign = addBlank(args)
  settings.apply(campaign, args, plan)
  return announce.change(campaign, 'C', args.author) .. version.parts(campaign, true)
end

return { run = run }
