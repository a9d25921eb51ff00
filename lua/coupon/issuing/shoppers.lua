-- What a shopper may ask for. This is checked before anything that a request's receipt could reach: the coupons
-- that it won, or the place that it has in a line.

local campaigns = require 'coupon.campaign.campaigns'
local reply = require 'core.store.reply'
local text = require 'core.store.text'

local shoppers = {}

-- Returns a refusal for the first of some names that is not a public campaign. It is the same for a private campaign
-- as for none, so that ids cannot be probed for.
function shoppers.refusalIfHidden(names)
  for _, name in ipairs(text.split(names, LIST)) do
    local campaign = campaigns.find(name)
    if not (campaign and campaign.public) then return campaigns.notFound(name) end
  end
  return nil
end

-- Reports whether a request repeats one that has won. Its campaigns that have been deleted since hide nothing.
local function repeatsPublicWin(args)
  local earlier = require('coupon.issuing.replay').won(args.receipt, args.names, true)
  for _, coupon in ipairs(earlier or {}) do
    if not (coupon.isStandIn or coupon.campaign.public) then return false end
  end
  return earlier ~= nil
end

-- Returns a refusal if a shopper's call, with the arguments of the issue step, names what they cannot have.
-- A campaign with a reservation_ttl sells its units, and only the backend knows that one has been paid for.
function shoppers.refusalToIssue(args)
  local hidden = shoppers.refusalIfHidden(args.names)
  if hidden and not repeatsPublicWin(args) then return hidden end
  for _, name in ipairs(text.split(args.names, LIST)) do
    local campaign = campaigns.find(name)
    if campaign and campaign.public and campaign.reserveFor > 0 then
      return reply.refuse('forbidden', 'shoppers can only reserve where reservation_ttl is set', name)
    end
  end
  return nil
end

return shoppers
