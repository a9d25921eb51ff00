-- Making, changing and listing a campaign's waves. A wave that has opened keeps its number and its opening for
-- good, as coupons, waiting requests and users' allowances refer to it.

local budget = require 'core.waiting.budget'
local codec = require 'coupon.gen.wave_record'
local context = require 'core.store.context'
local details = require 'coupon.campaign.details'
local hash = require 'core.store.hash'
local input_codec = require 'coupon.gen.wave_input'
local records = require 'core.store.records'
local reply = require 'core.store.reply'
local stock = require 'coupon.campaign.stock'
local text = require 'core.store.text'
local waves = require 'coupon.campaign.waves'

local schedule = {}

-- A call's weight cannot say how many waves its campaign has, so they count against the script's effort.
local function prefetch(campaign, from)
  budget.exert(campaign.waveCount - from + 1)
  for number = from, campaign.waveCount do hash.want(details.hash, waves.idOf(campaign, number)) end
end

local function countOpened(campaign)
  if campaign.waveCount == 0 then return 0 end
  local wave = waves.firstUnclosed(campaign)
  local isOpen = wave and (wave.opensAt <= context.now or wave.taken > 0)
  return campaign.waveCursor - (isOpen and 0 or 1)
end

function schedule.hasBegun(campaign)
  return countOpened(campaign) > 0
end

local function isSame(a, b)
  return a.opensAt == b.opensAt and a.closesAt == b.closesAt and a.stock == b.stock
end

-- Reports whether a list's entry may stand for a wave that has opened. Daily waves that move to an earlier hour
-- end the open one sooner, at a time that is still to come.
local function mayReplace(given, wave, args)
  local endsSooner = args.daily and given.closesAt > context.now and given.closesAt < wave.closesAt
  return isSame(given, wave) or endsSooner and given.opensAt == wave.opensAt and given.stock == wave.stock
end

-- Returns what is wrong with a whole list that is to replace a campaign's waves, or nil.
local function flawOf(campaign, list, opened, args)
  if campaign.waveCount == 0 and stock.taken(campaign) + campaign.restocked > 0 then
    return 'cannot be added to a campaign that has issued or reserved coupons without waves'
  end
  if campaign.waitlisted > 0 then return 'cannot be added to a campaign that has a waiting list' end
  for number = 1, opened do
    if not list[number] or not mayReplace(list[number], waves.numbered(campaign, number), args) then
      if args.daily then return 'was planned just as wave ' .. number .. ' opened or changed; send it again' end
      return 'must list wave ' .. number .. ' as it is, because it has opened'
    end
  end
  local first = list[opened + 1]
  if first and campaign.waveCount > 0 and first.closesAt <= context.now then
    return 'must not add a wave that is over'
  end
  local opensAt, closesAt = args.opensAt or campaign.opensAt, args.closesAt or campaign.closesAt
  local total, anyFits = 0, false
  for _, wave in ipairs(list) do
    total = total + wave.stock
    anyFits = anyFits or wave.closesAt > opensAt and (closesAt == 0 or wave.opensAt < closesAt)
  end
  if not anyFits then return 'must have a wave between opens_at and closes_at' end
  if #list > args.maxWaves then return 'would make more than ' .. args.maxWaves .. ' waves' end
  if total > args.maxStock then return 'would take the stock past ' .. text.digits(args.maxStock) end
  return nil
end

-- Returns the whole list that a step's arguments ask for; or nil and a refusal. Go has checked that those
-- given are in order. They must repeat the waves that have opened.
function schedule.plan(campaign, args)
  prefetch(campaign, 1)
  local opened, list = countOpened(campaign), {}
  for _, given in ipairs(args.waves) do list[#list + 1] = input_codec.decode(given) end
  local flaw = flawOf(campaign, list, opened, args)
  if not flaw then return list end
  local field = args.daily and 'daily' or 'waves'
  return nil, reply.refuse('invalid', field .. ' ' .. flaw, field)
end

local function removeFrom(campaign, first)
  for number = first, campaign.waveCount do records.remove(waves.stored, waves.idOf(campaign, number)) end
end

-- Stores a plan. Reports whether it differs from what the campaign had.
function schedule.apply(campaign, list)
  local differs, through = #list ~= campaign.waveCount, 0
  for number, given in ipairs(list) do
    through = through + given.stock
    local wave = number <= campaign.waveCount and waves.numbered(campaign, number)
    if not wave or not isSame(wave, given) or wave.through ~= through then
      records.add(waves.stored, waves.idOf(campaign, number), {
        opensAt = given.opensAt,
        closesAt = given.closesAt,
        stock = given.stock,
        taken = wave and wave.taken or 0,
        through = through,
        changed = true,
      })
      differs = true
    end
  end
  removeFrom(campaign, #list + 1)
  campaign.waveCount = #list
  campaign.waveCursor = math.max(campaign.waveCursor, 1)
  if not campaign.pool then campaign.stock = through end
  return differs
end

-- Adds units to a wave. They may be negative, and what the wave has had carried over then comes off the earlier ones.
function schedule.addStock(campaign, wave, units)
  prefetch(campaign, 1)
  while wave.stock + units < 0 do
    units = units + wave.stock
    wave.stock = 0
    wave = waves.numbered(campaign, wave.number - 1)
  end
  local through = wave.through - wave.stock
  wave.stock = wave.stock + units
  for number = wave.number, campaign.waveCount do
    local later = waves.numbered(campaign, number)
    through = through + later.stock
    later.through = through
    later.changed = true
  end
end

function schedule.remove(campaign)
  budget.exert(campaign.waveCount)
  removeFrom(campaign, 1)
end

-- Returns the times and the stock of every wave, as one text.
function schedule.outline(campaign)
  prefetch(campaign, 1)
  local lines = {}
  for number = 1, campaign.waveCount do
    local wave = waves.numbered(campaign, number)
    lines[number] = string.format('%.0f %.0f %.0f', wave.opensAt, wave.closesAt, wave.stock)
  end
  return table.concat(lines, LIST)
end

-- Returns a list of the wave records.
function schedule.view(campaign)
  prefetch(campaign, 1)
  local views = {}
  for number = 1, campaign.waveCount do
    local id = waves.idOf(campaign, number)
    local wave = waves.stored.byId[id]
    views[number] = wave and codec.encode(wave) or hash.get(details.hash, id) or error('a wave record is missing')
  end
  return table.concat(views, LIST)
end

return schedule
