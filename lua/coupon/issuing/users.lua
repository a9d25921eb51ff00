-- What each user has of each campaign. A user's entry has a section ',<gen>:<used>:<latest>' for
-- each: the allowance used, and the rank of the latest coupon, which leads to the earlier ones.
-- The rank is 0 while they have only reservations.
-- With waves it goes on '/<wave>:<used there>' for the user's latest wave, where ':1' is left out.

local hash = require 'core.store.hash'
local users = require('coupon.campaign.hashes').users

-- An entry of more bytes than this, which is about 50 campaigns, is left to coupon/issuing/long_entries.lua.
local SHORT_ENTRY = 512

-- Returns the allowance that a user has used in a campaign, their latest rank there or '', and the
-- rest of the section.
local function usage(user, gen)
  local entry = hash.get(users, user)
  if not entry then return 0, '', '' end
  if #entry > SHORT_ENTRY then entry = require('coupon.issuing.long_entries').get(user, gen) end
  local used, latest, inWave = string.match(entry, ',' .. gen .. ':(%d+):(%d+)([^,]*)')
  return tonumber(used or 0), latest ~= '0' and latest or '', inWave or ''
end

-- Returns the number of the wave in the rest of a section, or 0, and the allowance used there.
local function readWave(inWave)
  local wave, used = string.match(inWave, '^/(%d+):?(%d*)')
  return tonumber(wave or 0), tonumber(used) or 1
end

-- Returns the rest of a section, after a change in what is used of a wave. An earlier wave's count is not kept.
local function changeWave(inWave, waveText, change)
  if waveText == '' then return inWave end
  local latestWave, used = readWave(inWave)
  if latestWave > waveText + 0 then return inWave end
  used = (latestWave == waveText + 0 and used or 0) + change
  return '/' .. waveText .. (used == 1 and '' or string.format(':%d', used))
end

-- Returns the allowance that a user has used in a wave. Once they have a later wave's coupon, that is no
-- longer known, and counts as all of it. Only a request that lost its place in line can be so late.
local function usageInWave(user, gen, wave)
  local _, _, inWave = usage(user, gen)
  local latestWave, used = readWave(inWave)
  if latestWave > wave then return math.huge end
  return latestWave == wave and used or 0
end

-- Replaces a user's section for a campaign. With nothing used and '' as the latest rank, it removes the section.
local function store(user, gen, used, latest, inWave)
  local entry, section = hash.get(users, user) or '', ''
  if latest ~= '' or used > 0 then
    section = ',' .. gen .. ':' .. string.format('%d', used) .. ':' .. (latest ~= '' and latest or '0') .. inWave
  end
  if #entry > SHORT_ENTRY then
    require('coupon.issuing.long_entries').put(user, gen, section)
    return
  end
  entry = string.gsub(entry, ',' .. gen .. ':[^,]*', '') .. section
  if entry == '' then
    hash.drop(users, user)
  else
    hash.put(users, user, entry)
  end
end

-- Is store, and counts a long entry against the script's effort.
local function storeWithEffort(user, gen, used, latest, inWave)
  local isLong = #(hash.get(users, user) or '') > SHORT_ENTRY
  store(user, gen, used, latest, inWave)
  if isLong then require('coupon.issuing.long_entries').count(user) end
end

local function forget(user, gen)
  storeWithEffort(user, gen, 0, '', '')
end

-- Gives a user back the allowance for one unit of a wave, or of ''. 'latest', if given, replaces their latest rank.
local function refund(user, gen, waveText, latest)
  local used, stored, inWave = usage(user, gen)
  storeWithEffort(user, gen, used - 1, latest or stored, changeWave(inWave, waveText, -1))
end

-- Counts a new coupon against a user, or with no rank a reserved unit. Returns their previous rank there, or ''.
-- It never ends a batch early: the batch has fetched all its users' entries, and would fetch them again.
local function charge(user, gen, rank, waveText)
  if users.cache[user] == false or not hash.get(users, user) then
    hash.put(users, user, ',' .. gen .. ':1:' .. (rank or '0') .. (waveText == '' and '' or '/' .. waveText))
    return ''
  end
  local used, previous, inWave = usage(user, gen)
  store(user, gen, used + 1, rank or previous, changeWave(inWave, waveText, 1))
  return previous
end

-- Notes the rank of a coupon whose unit was charged when it was reserved. Returns the user's previous rank, or ''.
local function link(user, gen, rank)
  if hash.get(users, user) == ',' .. gen .. ':1:0' then
    hash.put(users, user, ',' .. gen .. ':1:' .. rank)
    return ''
  end
  local used, previous, inWave = usage(user, gen)
  store(user, gen, used, rank, inWave)
  return previous
end

-- Returns the gens, up to 'newest', of the campaigns in which a user has coupons, as rising numbers; and
-- the text of the user's latest rank for each. It is for reads, so it does not see a batch's changes.
local function gensOf(user, newest)
  local gens, latestRanks, count = {}, {}, 0
  for digits, latest in string.gmatch(hash.get(users, user) or '', ',(%d+):%d+:(%d+)') do
    local gen = digits + 0
    if gen <= newest and latest ~= '0' then
      count = count + 1
      gens[count] = gen
      latestRanks[gen] = latest
    end
  end
  table.sort(gens)
  return gens, latestRanks
end

return {
  usage = usage,
  readWave = readWave,
  usageInWave = usageInWave,
  charge = charge,
  link = link,
  refund = refund,
  forget = forget,
  gensOf = gensOf,
}
