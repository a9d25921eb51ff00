-- Answering a request whose receipt may already have won coupons.

local coupons = require 'coupon.coupons'
local hash = require 'core.hash'
local hashes = require 'coupon.hashes'
local reply = require 'core.reply'
local rules = require 'coupon.rules'
local text = require 'core.text'

-- Returns the coupons that a receipt has won; or nil, and perhaps a refusal. 'names' lists the
-- request's campaigns. A receipt is void once all its campaigns are deleted.
local function won(receipt, names)
  local stored = receipt ~= '' and hash.get(hashes.receipts, receipt)
  if not stored then return nil end
  local keys = text.split(stored, text.LIST)
  names = text.split(names, text.LIST)
  local found, sameRequest, deleted = {}, #keys == #names, nil
  for i = 1, #keys do
    local coupon = coupons.find(keys[i])
    if coupon and coupon.receipt == receipt then
      found[#found + 1] = coupon
      sameRequest = sameRequest and coupon.campaign.name == names[i]
    else
      deleted = names[i]
    end
  end
  if #found == 0 then return nil end
  if not sameRequest then return nil, reply.refuse('key_reused') end
  if deleted then return nil, reply.refuse('not_found', 'deleted since this key was used', deleted) end
  return found
end

local function anyPending(list)
  for i = 1, #list do
    if list[i].state == 'p' then return true end
  end
  return false
end

-- Answers a request whose turn has come, with the coupons of its receipt or else as rules.grant does.
local function replayOrGrant(list, request, state)
  local earlier, refusal = won(request.receipt, request.names)
  if refusal then return refusal end
  if not earlier then return rules.grant(list, request.user, request.receipt, request.codes, state) end
  if anyPending(earlier) then
    return reply.refuse('conflict', 'the coupon of this key is pending; complete it with IssueWith or revoke it')
  end
  return reply.REPLAYED .. coupons.views(earlier)
end

return { won = won, anyPending = anyPending, replayOrGrant = replayOrGrant }
