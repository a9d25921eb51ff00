-- A campaign's version: a digest of all that an admin sets, so that a change which was decided on an older copy can
-- be refused. Issuing and importing codes leave it as it is. Nothing is stored for it.

local details = require 'coupon.campaign.details'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

-- 64 bits: two copies of one campaign never meet by chance.
local HEX_DIGITS = 16
local FLAGS = { 'public', 'paused', 'ownerVisible', 'carryOver' }
local NUMBERS = { 'limit', 'opensAt', 'closesAt', 'expiresAt', 'validFor', 'waveLimit', 'reserveFor' }

local version = {}

local function of(campaign)
  local described = details.of(campaign)
  local parts = { campaign.gen, described.displayName, described.metadata }
  parts[#parts + 1] = campaign.pool and '' or text.digits(campaign.stock)
  for _, name in ipairs(FLAGS) do parts[#parts + 1] = campaign[name] and '1' or '0' end
  for _, name in ipairs(NUMBERS) do parts[#parts + 1] = text.digits(campaign[name]) end
  if campaign.waveCount > 0 then parts[#parts + 1] = require('coupon.campaign.schedule').outline(campaign) end
  return string.sub(redis.sha1hex(table.concat(parts, PART)), 1, HEX_DIGITS)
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
