-- Pending coupons: those whose caller is still doing its own work under a hold.

local coupons = require 'coupon.issuing.coupons'
local index = require 'coupon.campaign.index'

-- Returns the coupons that a hold lists and that still exist, whatever their state. If a pool was
-- deleted and made again, the same code may be another's coupon now, in a campaign that the hold does not lock.
local function under(hold)
  local locked, list = {}, {}
  for _, campaign in ipairs(hold.campaigns) do locked[campaign.gen] = true end
  for _, key in ipairs(hold.keys) do
    local coupon = coupons.find(key)
    if coupon and locked[coupon.gen] then list[#list + 1] = coupon end
  end
  return list
end

-- Stops counting a coupon as pending. The caller gives it its new state.
local function clear(coupon)
  coupon.campaign.pending = coupon.campaign.pending - 1
  coupon.campaign.changed = true
  index.removePending(coupon.gen, coupon.rank)
end

-- Reports whether a hold granted its coupons itself, and nothing has happened to their campaigns since.
local function isUndisturbed(hold)
  local list = hold.fresh and not hold.broken and under(hold) or {}
  for _, coupon in ipairs(list) do
    if coupon.state ~= 'p' or tonumber(coupon.rank) ~= coupon.campaign.issued then return false end
  end
  return #list == #hold.gens
end

return { isUndisturbed = isUndisturbed, under = under, clear = clear }
