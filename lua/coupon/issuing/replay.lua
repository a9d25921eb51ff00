-- Answering a request whose receipt may already have won coupons.

local codec = require 'coupon.gen.coupon_record'
local coupons = require 'coupon.issuing.coupons'
local hash = require 'core.store.hash'
local hashes = require 'coupon.campaign.hashes'
local reply = require 'core.store.reply'
local rules = require 'coupon.issuing.rules'
local text = require 'core.store.text'

local function anyPending(list)
  for i = 1, #list do
    if list[i].state == 'p' then return true end
  end
  return false
end

-- Reports whether an operator has revoked one of the coupons that a receipt has won.
local function anyRevoked(list)
  for _, coupon in ipairs(list) do
    if coupon.state == 'v' and not coupon.isStandIn then return true end
  end
  return false
end

-- Stands in for a coupon that ended with its campaign. It has no code, as a pool's may be another's by now.
local function endedLike(sibling, name)
  local ended = codec.decode(codec.BLANK)
  ended.campaign = { name = name, expiresAt = 0 }
  ended.isStandIn = true
  ended.key = ''
  ended.state = 'v'
  ended.user = sibling.user
  ended.issuedAt = sibling.issuedAt
  return ended
end

-- Returns the coupons that a receipt has won, one for each campaign; or nil, and perhaps a refusal.
-- 'names' lists the request's campaigns. A receipt is void once all its campaigns are deleted.
--
-- A shopper chooses their keys, and may guess the backend's. What they have won never answers the backend's
-- request, whose own work would then be skipped.
local function won(receipt, names, byShopper)
  local stored = receipt ~= '' and hash.get(hashes.receipts, receipt)
  if not stored then return nil end
  local keys = text.split(stored, LIST)
  local isShoppers = string.sub(stored, -1) == rules.BY_SHOPPER
  if isShoppers then table.remove(keys) end
  names = text.split(names, LIST)
  local found, sameRequest, survivor = {}, #keys == #names, nil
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
  if isShoppers and not byShopper then
    return nil, reply.refuse('key_reused', 'the user has won with this key, as a shopper')
  end
  for i, name in ipairs(names) do found[i] = found[i] or endedLike(survivor, name) end
  return found
end

-- Answers a request whose turn has come, with the coupons of its receipt or else as rules.grant does.
local function replayOrGrant(list, request, state)
  local earlier, refusal = won(request.receipt, request.names, request.byShopper)
  if refusal then return refusal end
  if not earlier then return rules.grant(list, request, state) end
  if anyPending(earlier) then
    return reply.refuse('conflict', 'the coupon of this key is pending; complete it with IssueWith or revoke it')
  end
  return reply.REPLAYED .. coupons.views(earlier)
end

return { won = won, anyPending = anyPending, anyRevoked = anyRevoked, replayOrGrant = replayOrGrant }
