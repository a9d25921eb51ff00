-- Finding, showing and changing stored coupons.

local campaigns = require 'coupon.campaign.campaigns'
local codec = require 'coupon.gen.coupon_record'
local context = require 'core.store.context'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'
local view_codec = require 'coupon.gen.coupon_view'

-- Returns the coupon or unissued code of a live campaign, or nil.
local function find(key)
  local stored = hash.get(hashes.coupons, key)
  if not stored then return nil end
  local coupon = codec.decode(stored)
  coupon.key = key
  coupon.campaign = campaigns.ofGen(coupon.gen)
  return coupon.campaign and coupon
end

-- Returns what the first key in use has. The keys are readings of one typed code, the exact one first.
local function findTyped(keys)
  for i = 1, #keys do
    local coupon = find(keys[i])
    if coupon then return coupon end
  end
  return nil
end

-- Returns a coupon that has been granted, or nil and a refusal.
local function findGranted(keys)
  local coupon = findTyped(keys)
  if not coupon or coupon.state == 'u' then return nil, 'not_found' .. PART .. 'no coupon has this code' end
  return coupon
end

-- Returns when a coupon expires, or 0.
local function expiryOf(coupon)
  return stock.expiryOf(coupon.campaign, tonumber(coupon.issuedAt) or 0, stock.readValidity(coupon.validSeconds))
end

local function expiryText(coupon)
  local expiresAt = expiryOf(coupon)
  return expiresAt > 0 and text.digits(expiresAt) or ''
end

local function hasExpired(coupon)
  local expiresAt = expiryOf(coupon)
  return expiresAt > 0 and context.now >= expiresAt
end

local function encodeView(coupon, displayName, metadata)
  local code = coupon.spelling ~= '' and coupon.spelling or coupon.key
  local expired = hasExpired(coupon) or nil
  return view_codec.encode(coupon, coupon.campaign.name, code, expiryText(coupon), expired, displayName, metadata)
end

local function view(coupon)
  return encodeView(coupon, '', '')
end

-- Is view, with the campaign's display name and metadata. In a list, only the first of a campaign's coupons has them.
local function described(coupon)
  if not coupon.campaign.hasDetails then return view(coupon) end
  local details = require('coupon.campaign.details').of(coupon.campaign)
  return encodeView(coupon, details.displayName, details.metadata)
end

-- Returns the views of some coupons, as parts of a reply.
local function views(list)
  local parts = {}
  for i = 1, #list do parts[i] = view(list[i]) end
  return table.concat(parts, PART)
end

-- Stores a changed coupon and its campaign's counts, along with an event of that kind.
local function save(coupon, kind, author)
  hash.put(hashes.coupons, coupon.key, codec.encode(coupon))
  coupon.campaign.changed = true
  local events = require 'coupon.feed.events'
  events.noteTerms(expiryText(coupon), coupon.wave)
  events.emit(kind, view(coupon), author)
end

return {
  find = find,
  findTyped = findTyped,
  findGranted = findGranted,
  hasExpired = hasExpired,
  view = view,
  described = described,
  views = views,
  save = save,
}
