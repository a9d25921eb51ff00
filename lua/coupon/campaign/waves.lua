-- A campaign's waves, numbered from 1 in order of time. coupon/campaign/schedule.lua makes and changes them.
--
-- A request belongs to the wave in which it arrived. One that has to wait takes along a list of the
-- numbers, one for each of its campaigns, with '0' where none was open.

local codec = require 'coupon.gen.wave_record'
local context = require 'core.store.context'
local details = require 'coupon.campaign.details'
local records = require 'core.store.records'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'

local waves = { stored = records.new(details.hash, '', codec) }

-- By campaign, what waves.upcoming has found, and the same wave if it is open. Each is false for none.
local upcomingWaves, openWaves = {}, {}

function waves.idOf(campaign, number)
  return campaign.gen .. ':' .. text.digits(number)
end

function waves.numbered(campaign, number)
  local wave = records.find(waves.stored, waves.idOf(campaign, number))
  if not wave then error('a wave record is missing') end
  if not wave.number then
    wave.number = number
    wave.numberText = text.digits(number)
  end
  return wave
end

-- Returns the first wave, from a number on, in which a field is greater than a value; or nil. The field
-- must never fall from one wave to the next. The answer is nearly always the first that is tried.
local function firstPast(campaign, from, field, value)
  local found, low, high, tried = nil, from, campaign.waveCount, from
  while low <= high do
    local wave = waves.numbered(campaign, tried)
    if wave[field] > value then
      found = wave
      high = tried - 1
    else
      low = tried + 1
    end
    tried = math.floor((low + high) / 2)
  end
  return found
end

-- Moves the campaign's cursor to the first wave that has not closed, and returns that wave or nil. The
-- cursor never moves back, so no wave after it has given anything, even if the clock has been set back.
function waves.firstUnclosed(campaign)
  local wave = firstPast(campaign, campaign.waveCursor, 'closesAt', context.now)
  local number = wave and wave.number or campaign.waveCount + 1
  if number ~= campaign.waveCursor then
    campaign.waveCursor = number
    campaign.changed = true
  end
  return wave
end

-- The campaign's own times apply as well as those of its waves.
function waves.opensAt(campaign, wave)
  return math.max(campaign.opensAt, wave.opensAt)
end

local function ifItWillOpen(campaign, wave)
  return wave and waves.opensAt(campaign, wave) < stock.endsAt(campaign) and wave or nil
end

-- Returns the wave that is open, or else the next that will be, or nil. The answer is kept for the batch.
function waves.upcoming(campaign)
  local upcoming = upcomingWaves[campaign]
  if upcoming == nil then
    local wave = waves.firstUnclosed(campaign)
    wave = wave and firstPast(campaign, wave.number, 'closesAt', campaign.opensAt)
    upcoming = context.now < stock.endsAt(campaign) and ifItWillOpen(campaign, wave) or false
    upcomingWaves[campaign] = upcoming
    openWaves[campaign] = upcoming and waves.opensAt(campaign, upcoming) <= context.now and upcoming
  end
  return upcoming or nil
end

-- Whoever changes a campaign's times or its waves must call this.
function waves.forgetUpcoming(campaign)
  upcomingWaves[campaign] = nil
  openWaves[campaign] = nil
end

local function open(campaign)
  waves.upcoming(campaign)
  return openWaves[campaign] or nil
end

-- Returns what a request that arrives now must take along, if it waits.
function waves.numbersNow(list)
  local numbers = {}
  for i, campaign in ipairs(list) do
    local wave = campaign.waveCount > 0 and open(campaign)
    numbers[i] = wave and wave.numberText or '0'
  end
  return numbers
end

-- Returns the wave of a request, given its number if it has waited. A request that arrived
-- in none, or has rules.NOT_ADMITTED for a number, gets the one that is open now, or nil.
function waves.ofRequest(campaign, numberText)
  local current = openWaves[campaign] or open(campaign)
  if not numberText then return current end
  local number = tonumber(numberText) or 0
  if number == 0 or number > campaign.waveCount then return current end
  return waves.numbered(campaign, number)
end

-- With carry-over, the waves up to each one may together give no more than their stock. So a request of an
-- earlier wave is also held to what the later ones have left.
local function leftWithCarry(campaign, wave)
  local taken, left = stock.taken(campaign), math.huge
  for number = math.min(campaign.waveCursor, campaign.waveCount), wave.number + 1, -1 do
    local later = waves.numbered(campaign, number)
    left = math.min(left, later.through - taken)
    taken = taken - later.taken
  end
  return math.min(left, wave.through - taken)
end

-- Returns how many units a wave can still give. A pool may have fewer codes than its waves allow.
function waves.left(campaign, wave)
  local left = campaign.carryOver and leftWithCarry(campaign, wave) or wave.stock - wave.taken
  return math.min(left, stock.left(campaign))
end

-- Returns when the first wave after this one that has something to give opens, or nil.
function waves.nextOpening(campaign, wave)
  if stock.left(campaign) <= 0 then return nil end
  local upcoming = waves.upcoming(campaign)
  if not upcoming then return nil end
  if upcoming.number > wave.number and waves.left(campaign, upcoming) > 0 then
    return waves.opensAt(campaign, upcoming)
  end
  local spent = campaign.carryOver and stock.taken(campaign) or upcoming.through
  local later = ifItWillOpen(campaign, firstPast(campaign, upcoming.number + 1, 'through', spent))
  return later and waves.opensAt(campaign, later)
end

-- Returns a unit to the wave that gave it.
function waves.giveBack(campaign, numberText)
  local wave = waves.numbered(campaign, numberText + 0)
  wave.taken = wave.taken - 1
  wave.changed = true
end

return waves
