-- The hash 'details'. '<gen>' is a campaign's display name and metadata, which issuing never reads.
-- '<gen>:<number>' is one of its waves: see coupon/campaign/waves.lua.
-- 'h<gen>' is its history: see coupon/feed/history.lua.

local codec = require 'coupon.gen.details_record'
local hash = require 'core.store.hash'
local keys = require 'coupon.gen.keys'
local records = require 'core.store.records'

local stored = hash.new(keys.details)

local byGen = records.new(stored, '', codec)

-- Returns a campaign's record, which may be blank, and is only to be read.
local function of(campaign)
  return campaign.hasDetails and records.find(byGen, campaign.gen) or codec.decode(codec.BLANK)
end

local function remove(campaign)
  if campaign.hasDetails then records.remove(byGen, campaign.gen) end
  campaign.hasDetails = false
end

-- The caller must mark the campaign as changed.
local function set(campaign, field, value)
  local record = records.find(byGen, campaign.gen) or records.add(byGen, campaign.gen)
  record[field] = value
  record.changed = true
  campaign.hasDetails = true
  if codec.encode(record) == codec.BLANK then remove(campaign) end
end

return { hash = stored, of = of, set = set, remove = remove }
