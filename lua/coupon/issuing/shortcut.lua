-- A shortcut for a batch of one call: a user's first coupon in the namespace, with a generated code.
-- Loading the general steps would nearly double what a lone call costs Redis.
--
-- It refuses nobody. On anything but a plain grant it returns nil, having queued nothing, and the general
-- steps decide. It must leave exactly what they would: a test compares the two on random batches.

local buffer = require 'core.store.buffer'
local campaign_record = require 'coupon.gen.campaign_record'
local context = require 'core.store.context'
local coreKeys = require 'core.gen.keys'
local digits = require('core.store.digits').format
local keys = require 'coupon.gen.keys'
local meta_record = require 'coupon.gen.meta_record'

-- Those of coupon/issuing/ranks.lua and coupon/issuing/rules.lua, which cost too much to load.
local CHUNK = 32
local BY_SHOPPER = LIST

local function isPlain(campaign, publicOnly)
  local now = context.now
  if campaign.waveCount > 0 or campaign.validFor > 0 then return false end
  if campaign.reserved > 0 or campaign.waitlisted > 0 or campaign.timerAt > 0 then return false end
  if campaign.pool or campaign.paused or campaign.heldUntil > now then return false end
  if publicOnly and (not campaign.public or campaign.reserveFor > 0) then return false end
  if now < campaign.opensAt or campaign.closesAt > 0 and now >= campaign.closesAt then return false end
  if campaign.expiresAt > 0 and now >= campaign.expiresAt then return false end
  return campaign.issued - campaign.restocked < campaign.stock
end

local function isNew(user, receipt, code)
  return not redis.call('HGET', keys.users, user)
    and not redis.call('HGET', keys.receipts, receipt)
    and not redis.call('HGET', keys.coupons, code)
end

-- Returns the reply to the arguments of coupon/steps/issue.lua, having queued the commands; or nil.
local function issue(args)
  local name, user, receipt, code = args.names, args.user, args.receipt, args.codes
  local stored = redis.call('HMGET', coreKeys.main, 'meta', 'c' .. name, 'standing')
  if args.phase ~= 'arrive' or not stored[2] or stored[3] then return nil end
  local meta, campaign = meta_record.decode(stored[1]), campaign_record.decode(stored[2])
  if meta.format ~= coreKeys.FORMAT or meta.trash ~= '' then return nil end
  if meta.freesAt > 0 and meta.freesAt <= context.now then return nil end
  if not isPlain(campaign, args.publicOnly) or not isNew(user, receipt, code) then return nil end
  if redis.call('ZRANGEBYSCORE', coreKeys.sweep, '-inf', context.nowText, 'LIMIT', '0', '1')[1] then return nil end

  local issued = campaign.issued + 1
  campaign.issued = issued
  meta.events = meta.events + 1
  local gen, rank, now = campaign.gen, digits(issued), context.nowText
  local chunkField = gen .. ':' .. digits(math.floor((issued - 1) / CHUNK))
  local chunk = redis.call('HGET', keys.ranks, chunkField)
  local event = require('coupon.gen.issued_view').encode(name, code, 'i', rank, now, user)
  local coupon = require('coupon.gen.coupon_record').granted(gen, '', '', receipt, 'i', rank, now, user)
  local metaText, campaignText = meta_record.encode(meta), campaign_record.encode(campaign)
  local entry, expiry = { 'XADD', keys.events, digits(meta.events) .. '-0', 'at', now, 'events', event }, ''
  if campaign.expiresAt > 0 then
    expiry = digits(campaign.expiresAt)
    entry[8] = 'terms'
    entry[9] = '1' .. FIELD .. expiry .. FIELD
  end

  local add = buffer.add
  add(entry)
  add({ 'HSET', coreKeys.main, 'meta', metaText, 'c' .. name, campaignText })
  add({ 'HSET', keys.coupons, code, coupon })
  add({ 'HSET', keys.users, user, ',' .. gen .. ':1:' .. rank })
  add({ 'HSET', keys.ranks, chunkField, chunk and chunk .. LIST .. code or code })
  if receipt ~= '' then
    add({ 'HSET', keys.receipts, receipt, args.publicOnly and code .. BY_SHOPPER or code })
  end
  return require('coupon.gen.brief_view').encode(rank, now, code, expiry, '')
end

return { issue = issue }
