-- A campaign's version: a digest of all that an admin sets, so that a change which was decided on an older copy can
-- be refused. Issuing and importing codes leave it as it is. Nothing is stored for it.

local all = require('coupon.gen.settings').all
local reply = require 'core.store.reply'
local schedule = require 'coupon.campaign.schedule'
local settings = require 'coupon.campaign.settings'
local text = require 'core.store.text'

-- 64 bits: two copies of one campaign never meet by chance.
local HEX_DIGITS = 16

local version = {}

local function textOf(value)
  if type(value) == 'number' then return text.digits(value) end
  return tostring(value)
end

local function of(campaign)
  local parts = { campaign.gen, campaign.pool and '' or text.digits(campaign.stock) }
  for _, setting in ipairs(all) do parts[#parts + 1] = textOf(settings.valueOf(campaign, setting)) end
  if campaign.waveCount > 0 then parts[#parts + 1] = schedule.outline(campaign) end
  return string.sub(redis.sha1hex(table.concat(parts, PART)), 1, HEX_DIGITS)
end

-- Returns a refusal unless a campaign has the version that is expected. With '', any will do.
function version.refusalIfStale(campaign, expected)
  if expected == '' or expected == of(campaign) then return nil end
  return reply.refuse('stale', 'it has changed since that version was read', campaign.name)
end

-- Returns the parts that follow a campaign in a reply for its admin: its waves or '', and its version.
function version.parts(campaign, withWaves)
  local waves = withWaves and campaign.waveCount > 0 and schedule.view(campaign) or ''
  return PART .. waves .. PART .. of(campaign)
end

return version
