-- What follows from a campaign's record alone: how much of its stock is left, and until when.

local stock = {}

function stock.taken(campaign)
  return campaign.issued - campaign.restocked
end

function stock.left(campaign)
  return campaign.stock - campaign.issued + campaign.restocked
end

-- Returns when a campaign stops taking requests, or infinity. Past its expiry, it would issue dead coupons.
function stock.endsAt(campaign)
  local closesAt = campaign.closesAt > 0 and campaign.closesAt or math.huge
  return campaign.expiresAt > 0 and campaign.expiresAt < closesAt and campaign.expiresAt or closesAt
end

-- Returns when a coupon expires, or 0. validFor is what its campaign had when it was issued.
function stock.expiryOf(campaign, issuedAt, validFor)
  if validFor == 0 then return campaign.expiresAt end
  local own = issuedAt + validFor
  return campaign.expiresAt > 0 and math.min(own, campaign.expiresAt) or own
end

-- A coupon stores its validity in seconds, or as '' for none. Three digits more would often cost it 16 bytes.
function stock.writeValidity(validFor)
  if validFor == 0 then return '' end
  return string.format(validFor % 1000 == 0 and '%.0f' or '%.3f', validFor / 1000)
end

function stock.readValidity(seconds)
  return math.floor((tonumber(seconds) or 0) * 1000 + 0.5)
end

return stock
