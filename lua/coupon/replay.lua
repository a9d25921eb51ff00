-- Answering a request whose receipt may already have won coupons.

local codec = require 'coupon.gen.coupon_record'
local coupons = require 'coupon.coupons'
local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local reply = require 'core.reply'
local rules = require 'coupon.rules'
local text = require 'core.text'

local function anyPending(list)
  for i = 1, #list do
    if list[i].state == 'p' then return true end
  end
  return false
end

-- Stands in for a coupon that ended with its campaign. It has no code, as a pool's may be another's by now.
local function endedLike(sibling, name)
  local ended = codec.decode(codec.BLANK)
  ended.campaign = { name = name, expiresAt = 0 }
  ended.key = ''
  ended.state = 'v'
  ended.user = sibling.user
  ended.issuedAt = sibling.issuedAt
  return ended
end

-- Returns the coupons that a receipt has won, one for each campaign; or nil, and perhaps a refusal.
-- 'names' lists the request's campaigns. A receipt is void once all its campaigns are deleted.
local function won(receipt, names)
  local stored = receipt ~= '' and hash.get(hashes.receipts, receipt)
  if not stored then return nil end
  local keys = text.split(stored, text.LIST)
  names = text.split(names, text.LIST)
  local found, sameRequest, survivor, deleted = {}, #keys == #names, nil, nil
  for i = 1, #keys do
    local coupon = coupons.find(keys[i])
    if coupon and coupon.receipt == receipt then
      found[i] = coupon
      survivor = coupon
      sameRequest = sameRequest and coupon.campaign.name == names[i]
    end
  end
  if not survivor then return nil end
  if not sameRequest then return nil, reply.refuse('key_reused') end
  for i, name in ipairs(names) do
    if not found[i] then
      found[i] = endedLike(survivor, name)
      deleted = name
    end
  end
  -- Work that was left pending can no longer be completed for all its campaigns.
  if deleted and anyPending(found) then
    return nil, reply.refuse('not_found', 'deleted since this key was used', deleted)
  end
  return found
end

-- Answers a request whose turn has come, with the coupons of its receipt or else as rules.grant does.
local function replayOrGrant(list, request, state)
  local earlier, refusal = won(request.receipt, request.names)
  if refusal then return refusal end
  if not earlier then
    return rules.grant(list, request.user, request.receipt, request.codes, state, request.waves)
  end
  if anyPending(earlier) then
    return reply.refuse('conflict', 'the coupon of this key is pending; complete it with IssueWith or revoke it')
  end
  return reply.REPLAYED .. coupons.views(earlier)
end

return { won = won, anyPending = anyPending, replayOrGrant = replayOrGrant }
