-- The maintenance of a namespace of campaigns: see core/waiting/maintenance.lua. The timer 'g<gen>' is for a campaign
-- that has a line, and 'r<gen>' for one that has reservations.

local campaigns = require 'coupon.campaign.campaigns'
local context = require 'core.store.context'
local line = require 'core.waiting.line'
local meta = require('coupon.campaign.meta').get
local serving = require 'coupon.line.serving'

-- A damaged campaign's line stays as it is. The calls that name the campaign report the damage.
local function isIntact(gen)
  return pcall(campaigns.ofGen, gen) and pcall(line.named, gen)
end

local function fire(letter, gen)
  if not isIntact(gen) then return end
  if letter == 'g' then serving.advance({ gen }) end
  local campaign = letter == 'r' and campaigns.ofGen(gen)
  if campaign then
    campaign.timerAt = 0 -- firing has cleared it
    campaign.changed = true
    campaigns.settleLater(campaign)
  end
end

local function visit(field, id)
  local gen, position = line.readSlot(field)
  if gen and isIntact(gen) then serving.clearIfLapsed(gen, position, id) end
end

local function nextDue()
  if meta().trash ~= '' then return context.now end
  return meta().freesAt > 0 and meta().freesAt or math.huge
end

return { fire = fire, visit = visit, nextDue = nextDue }
