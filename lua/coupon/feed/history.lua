-- Finds a campaign's administrative events without a walk through the feed. In the hash 'details', 'h<gen>' has
-- the numbers of the latest ones. Changes to the campaign are kept apart from reversals of its coupons, so that a
-- day of refunds cannot push out who changed the stock.

local codec = require 'coupon.gen.history_record'
local details = require 'coupon.campaign.details'
local records = require 'core.store.records'
local text = require 'core.store.text'

local MOST_KEPT = 100

-- A damaged history must not keep anyone from pausing the campaign.
local byGen = records.new(details.hash, 'h', records.forgiving(codec))

local function of(campaign)
  return records.find(byGen, campaign.gen) or records.add(byGen, campaign.gen)
end

local function append(history, numbers, number)
  numbers[#numbers + 1] = text.digits(number)
  if #numbers > MOST_KEPT then table.remove(numbers, 1) end
  history.changed = true
end

-- 'job' names an import or a withdrawal, or is ''. A job writes an event for each chunk, and only its last is kept.
local function noteChange(campaign, number, job)
  local history = of(campaign)
  if job ~= '' and job == history.job then table.remove(history.changes) end
  history.job = job
  append(history, history.changes, number)
end

local function noteReversal(campaign, number)
  local history = of(campaign)
  append(history, history.reversals, number)
end

local function isLater(a, b)
  return a > b
end

-- Returns the numbers of all the events that are noted, newest first.
local function numbers(campaign)
  local history, all = of(campaign), {}
  for _, list in ipairs({ history.changes, history.reversals }) do
    for _, number in ipairs(list) do all[#all + 1] = tonumber(number) end
  end
  table.sort(all, isLater)
  return all
end

local function remove(campaign)
  records.remove(byGen, campaign.gen)
end

return { noteChange = noteChange, noteReversal = noteReversal, numbers = numbers, remove = remove }
