-- What a deleted campaign's reservations still need to know of it: its name, to tell a retry from another
-- request; and whether shoppers may see them. It is the expiring field 'd<gen>'.

local codec = require 'coupon.gen.tombstone_record'
local expiring = require 'core.store.expiring'

local tombstones = {}

-- Returns a deleted campaign's tombstone, or nil.
function tombstones.find(gen)
  return expiring.find('d' .. gen, codec)
end

function tombstones.put(campaign, sweepAt)
  local tombstone = { name = campaign.name, visible = campaign.public or campaign.ownerVisible }
  expiring.put('d' .. campaign.gen, codec.encode(tombstone), sweepAt)
end

function tombstones.keepUntil(gen, sweepAt)
  local stored = expiring.get('d' .. gen)
  if stored then expiring.put('d' .. gen, stored, sweepAt) end
end

return tombstones
