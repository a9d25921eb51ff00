-- A campaign's version: a digest of all that an admin sets, so that a change which was decided on an older copy can
-- be refused. Issuing and importing codes leave it as it is. Nothing is stored for it.

local details = require 'coupon.campaign.details'
local reply = require 'core.store.reply'
local settings_text = require 'coupon.gen.settings_text'
local text = require 'core.store.text'

-- 64 bits: two copies of one campaign never meet by chance.
local HEX_DIGITS = 16

local version = {}

local function of(campaign)
  local stock = campaign.pool and '' or text.digits(campaign.stock)
  local settings = settings_text.of(campaign, details.of(campaign))
  local waves = campaign.waveCount > 0 and require('coupon.campaign.schedule').outline(campaign) or ''
  return string.sub(redis.sha1hex(campaign.gen .. PART .. stock .. PART .. settings .. PART .. waves), 1, HEX_DIGITS)
end

-- Returns a refusal unless a campaign has the version that is expected. With '', any will do.
function version.refusalIfStale(campaign, expected)
  if expected == '' or expected == of(campaign) then return nil end
  return reply.refuse('stale', 'it has changed since that version was read', campaign.name)
end

-- Returns the parts that follow a campaign in a reply for its admin: its waves or '', and its version.
function version.parts(campaign, withWaves)
  local waves = withWaves and campaign.waveCount > 0 and require('coupon.campaign.schedule').view(campaign) or ''
  return PART .. waves .. PART .. of(campaign)
end

return version
