-- The hash 'details'. '<gen>' is a campaign's display name and metadata, which issuing never reads.
-- '<gen>:<number>' is one of its waves: see coupon/campaign/waves.lua.
-- 'h<gen>' is its history: see coupon/feed/history.lua.

local codec = require 'coupon.gen.details_record'
local hash = require 'core.store.hash'
local keys = require 'coupon.gen.keys'
local records = require 'core.store.records'

local stored = hash.new(keys.details)

local function isEmpty(record)
  return record.displayName == '' and record.metadata == ''
end

local byGen = records.new(stored, '', codec, isEmpty)

-- Returns a campaign's record, which may be blank.
local function of(campaign)
  return records.find(byGen, campaign.gen) or records.add(byGen, campaign.gen)
end

local function remove(campaign)
  records.remove(byGen, campaign.gen)
end

return { hash = stored, of = of, remove = remove }
