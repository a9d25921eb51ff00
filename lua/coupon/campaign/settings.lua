-- The settings that format 2 adds to a campaign, as the steps create and update are given them:
--
--   ownerVisible, validFor, carryOver, waveLimit, reserveFor   each nil to keep it
--   displayName, metadata                                      used only if setsName, or setsMetadata
--   waves, daily, maxWaves, maxStock                           see coupon/campaign/schedule.lua

local context = require 'core.store.context'
local details = require 'coupon.campaign.details'
local reply = require 'core.store.reply'
local stock = require 'coupon.campaign.stock'
local view_codec = require 'coupon.gen.promotion_view'
local waves = require 'coupon.campaign.waves'

local SETTINGS = { 'ownerVisible', 'validFor', 'carryOver', 'waveLimit', 'reserveFor' }
local NO_WAVE = { number = 0, opensAt = 0, closesAt = 0, stock = 0, taken = 0 }

local promotion = {}

local function invalid(field, message)
  return reply.refuse('invalid', field .. ' ' .. message, field)
end

-- Only a change to one of these times is judged, so that a campaign which is wrong already can still be paused.
local function refusalIfBornDead(campaign, args, plan)
  if not (args.expiresAt or args.opensAt or plan) then return nil end
  local first = plan and plan[1] or campaign.waveCount > 0 and waves.numbered(campaign, 1) or NO_WAVE
  local opensAt = math.max(args.opensAt or campaign.opensAt, first.opensAt)
  local expiresAt = args.expiresAt or campaign.expiresAt
  if expiresAt > 0 and expiresAt <= opensAt then return invalid('expires_at', 'must be after the opening') end
  return nil
end

-- Returns a refusal; or nil, and the plan of waves if the arguments have any.
function promotion.vet(campaign, args)
  local plan, refusal
  if args.waves[1] then plan, refusal = require('coupon.campaign.schedule').plan(campaign, args) end
  if refusal then return refusal end
  if not plan and campaign.waveCount == 0 then
    if args.carryOver then return invalid('carry_over', 'needs waves') end
    if (args.waveLimit or 0) > 0 then return invalid('per_user_wave_limit', 'needs waves') end
  end
  -- A wave may have given more than its own stock by now.
  if args.carryOver == false and campaign.carryOver and require('coupon.campaign.schedule').hasBegun(campaign) then
    return invalid('carry_over', 'cannot be turned off once a wave has opened')
  end
  return refusalIfBornDead(campaign, args, plan), plan
end

local function describe(campaign, field, value)
  local record = details.of(campaign)
  if record[field] == value then return false end
  record[field] = value
  record.changed = true
  return true
end

-- The first release would erase what is stored from here on, or issue past a wave's stock.
function promotion.extend(campaign)
  campaign.extended = true
  campaign.changed = true
end

-- Applies vetted arguments. Reports whether they change anything.
function promotion.apply(campaign, args, plan)
  local differs = plan and require('coupon.campaign.schedule').apply(campaign, plan) or false
  for _, setting in ipairs(SETTINGS) do
    if args[setting] ~= nil and args[setting] ~= campaign[setting] then
      campaign[setting] = args[setting]
      differs = true
    end
  end
  if args.setsName and describe(campaign, 'displayName', args.displayName) then differs = true end
  if args.setsMetadata and describe(campaign, 'metadata', args.metadata) then differs = true end
  if differs then promotion.extend(campaign) end
  return differs
end

function promotion.remove(campaign)
  details.remove(campaign)
  require('coupon.campaign.schedule').remove(campaign)
end

function promotion.view(campaign)
  local wave = campaign.waveCount > 0 and waves.upcoming(campaign)
  local nextOpensAt, left = 0, 0
  if wave then
    local opensAt = waves.opensAt(campaign, wave)
    nextOpensAt = opensAt > context.now and opensAt or waves.nextOpening(campaign, wave) or 0
    left = waves.left(campaign, wave)
  end
  wave = wave or NO_WAVE
  local record = details.of(campaign)
  return view_codec.encode(campaign, record.displayName, record.metadata, nextOpensAt,
    stock.isDue(campaign, context.now), wave.number, wave.opensAt, wave.closesAt, wave.stock, wave.taken, left)
end

return promotion
