-- Code generated from internal/schema. DO NOT EDIT.
-- The values of a campaign's settings, as one text.

local digits = require('core.store.text').digits

local function of(campaign, details)
  return details.displayName .. PART .. details.metadata .. PART .. (campaign.paused and '1' or '0') .. PART ..
    (campaign.limit == 0 and '0' or digits(campaign.limit)) .. PART ..
    (campaign.opensAt == 0 and '0' or digits(campaign.opensAt)) .. PART ..
    (campaign.closesAt == 0 and '0' or digits(campaign.closesAt)) .. PART ..
    (campaign.expiresAt == 0 and '0' or digits(campaign.expiresAt)) .. PART ..
    (campaign.validFor == 0 and '0' or digits(campaign.validFor)) .. PART ..
    (campaign.reserveFor == 0 and '0' or digits(campaign.reserveFor)) .. PART ..
    (campaign.carryOver and '1' or '0') .. PART .. (campaign.public and '1' or '0') .. PART ..
    (campaign.ownerVisible and '1' or '0') .. PART ..
    (campaign.waveLimit == 0 and '0' or digits(campaign.waveLimit))
end

return { of = of }
