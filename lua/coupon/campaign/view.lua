-- Showing a campaign.

local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.campaign_view'
local context = require 'core.store.context'
local stock = require 'coupon.campaign.stock'

local NO_DETAILS = { displayName = '', metadata = '' }
local NO_WAVE = { number = 0, opensAt = 0, closesAt = 0, stock = 0, taken = 0 }

-- Returns the wave that is open or else the next, what it can still give, and when the next opening is or 0.
local function upcomingWave(campaign)
  local waves = campaign.waveCount > 0 and require 'coupon.campaign.waves'
  local wave = waves and waves.upcoming(campaign)
  if not wave then return NO_WAVE, 0, 0 end
  local opensAt = waves.opensAt(campaign, wave)
  local nextOpensAt = opensAt > context.now and opensAt or waves.nextOpening(campaign, wave) or 0
  return wave, waves.left(campaign, wave), nextOpensAt
end

local function of(campaign)
  local details = campaign.hasDetails and require('coupon.campaign.details').of(campaign) or NO_DETAILS
  local wave, left, nextOpensAt = upcomingWave(campaign)
  return codec.encode(campaign, context.nowText, campaigns.lineLength(campaign),
    details.displayName, details.metadata, nextOpensAt, stock.isDue(campaign, context.now),
    wave.number, wave.opensAt, wave.closesAt, wave.stock, wave.taken, left)
end

return { of = of }
