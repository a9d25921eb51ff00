-- How much of a campaign's stock is left, until when, and what it owes to its reservations.

local stock = {
  -- The campaigns whose waiting lists the batch has found damaged, as keys. They make no offers, and others go on.
  damagedLists = {},
}

function stock.taken(campaign)
  return campaign.issued - campaign.restocked + campaign.reserved
end

function stock.left(campaign)
  return campaign.stock - campaign.issued + campaign.restocked - campaign.reserved
end

-- Returns when a campaign stops taking requests, or infinity. Past its expiry, it would issue dead coupons.
function stock.endsAt(campaign)
  local closesAt = campaign.closesAt > 0 and campaign.closesAt or math.huge
  return campaign.expiresAt > 0 and campaign.expiresAt < closesAt and campaign.expiresAt or closesAt
end

-- Reports whether a campaign may make offers to its waiting list. A pending coupon under
-- a lock may yet be taken back, and until then it could cost its user their place.
function stock.mayOffer(campaign, now)
  if campaign.paused or now < campaign.opensAt or now >= stock.endsAt(campaign) then return false end
  if stock.damagedLists[campaign] then return false end
  return campaign.pending == 0 or campaign.heldUntil <= now
end

function stock.owesOffers(campaign, now)
  return campaign.waitlisted > 0 and stock.left(campaign) > 0 and stock.mayOffer(campaign, now)
end

function stock.hasExpired(campaign, now)
  return campaign.expiresAt > 0 and campaign.expiresAt <= now
end

-- Reports whether a held reservation may have a deadline after the campaign's expiry.
function stock.owesShortening(campaign)
  return campaign.expiresAt > 0 and campaign.lapsesAt > 0 and campaign.lapsesBy > campaign.expiresAt
end

function stock.owesEndOfList(campaign, now)
  return campaign.waitlisted > 0 and stock.hasExpired(campaign, now) and not stock.damagedLists[campaign]
end

-- Reports whether coupon/reservation/settlement.lua may have something to settle.
function stock.isDue(campaign, now)
  if campaign.lapsesAt == 0 and campaign.waitlisted == 0 then return false end
  if campaign.lapsesAt > 0 and campaign.lapsesAt <= now then return true end
  return stock.owesOffers(campaign, now) or stock.owesShortening(campaign) or stock.owesEndOfList(campaign, now)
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
