-- A campaign's settings, as the steps create and update are given them. To create is to update a blank campaign.
--
-- The arguments have each setting of coupon/gen/settings.lua, or nil to keep it. Then they have waves, daily, maxWaves
-- and maxStock: see coupon/campaign/schedule.lua. An empty list of waves keeps them.

local all = require('coupon.gen.settings').all
local details = require 'coupon.campaign.details'
local index = require 'coupon.campaign.index'
local reply = require 'core.store.reply'
local schedule = require 'coupon.campaign.schedule'
local stock = require 'coupon.campaign.stock'
local waves = require 'coupon.campaign.waves'

local settings = {}

local function invalid(field, message)
  return reply.refuse('invalid', field .. ' ' .. message, field)
end

local function refusalIfNeverOpen(campaign, args)
  local opensAt = args.opensAt or campaign.opensAt
  local closesAt = args.closesAt or campaign.closesAt
  if closesAt > 0 and closesAt <= opensAt then return invalid('closes_at', 'must be after opens_at') end
  return nil
end

local function refusalIfWavesLack(campaign, args, plan)
  if plan or campaign.waveCount > 0 then return nil end
  for _, setting in ipairs(all) do
    local value = args[setting.field]
    if setting.needsWaves and value and value ~= 0 then return invalid(setting.name, 'needs waves') end
  end
  return nil
end

-- A wave may have given more than its own stock by now.
local function refusalIfCarried(campaign, args)
  if args.carryOver == false and campaign.carryOver and schedule.hasBegun(campaign) then
    return invalid('carry_over', 'cannot be turned off once a wave has opened')
  end
  return nil
end

-- Only a change to one of these times is judged, so that a campaign which is wrong already can still be paused.
local function refusalIfBornDead(campaign, args, plan)
  if not (args.expiresAt or args.opensAt or plan) then return nil end
  local first = plan and plan[1] or campaign.waveCount > 0 and waves.numbered(campaign, 1)
  local opensAt = math.max(args.opensAt or campaign.opensAt, first and first.opensAt or 0)
  local expiresAt = args.expiresAt or campaign.expiresAt
  if expiresAt > 0 and expiresAt <= opensAt then return invalid('expires_at', 'must be after the opening') end
  return nil
end

-- Returns a refusal; or nil, and the plan of waves if the arguments have any.
function settings.vet(campaign, args)
  local refusal = refusalIfNeverOpen(campaign, args)
  if refusal then return refusal end
  local plan
  if args.waves[1] then plan, refusal = schedule.plan(campaign, args) end
  refusal = refusal
    or refusalIfWavesLack(campaign, args, plan)
    or refusalIfCarried(campaign, args)
    or refusalIfBornDead(campaign, args, plan)
  return refusal, plan
end

local function valueOf(campaign, setting)
  local record = setting.inDetails and details.of(campaign) or campaign
  return record[setting.field]
end

local function set(campaign, setting, value)
  if setting.inDetails then
    details.set(campaign, setting.field, value)
  else
    campaign[setting.field] = value
  end
end

-- Lowering a limit takes nothing back, so the audit needs the widest under which anything may have been given.
-- 0 is the widest of all.
local function widest(campaign, before, limit)
  if campaign.issued == 0 and stock.taken(campaign) == 0 then return limit end
  if before == 0 or limit == 0 then return 0 end
  return math.max(before, limit)
end

-- Applies vetted arguments. Reports whether they change anything.
function settings.apply(campaign, args, plan)
  local wasPublic = campaign.public
  local differs = plan and schedule.apply(campaign, plan) or false
  for _, setting in ipairs(all) do
    local value = args[setting.field]
    if value ~= nil and value ~= valueOf(campaign, setting) then
      set(campaign, setting, value)
      differs = true
    end
  end
  waves.forgetUpcoming(campaign)
  if not differs then return false end

  if campaign.public ~= wasPublic then index.setPublic(campaign.name, campaign.public) end
  campaign.widestLimit = widest(campaign, campaign.widestLimit, campaign.limit)
  campaign.widestWaveLimit = widest(campaign, campaign.widestWaveLimit, campaign.waveLimit)
  campaign.changed = true
  return true
end

-- Removes what a deleted campaign's settings have stored outside its record.
function settings.remove(campaign)
  if campaign.public then index.setPublic(campaign.name, false) end
  details.remove(campaign)
  schedule.remove(campaign)
end

return settings
