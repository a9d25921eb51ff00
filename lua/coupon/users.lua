-- What each user has of each campaign. A user's entry has a section ',<gen>:<used>:<latest>' for
-- each: the allowance used, and the rank of the latest coupon, which leads to the earlier ones.

local hash = require 'core.hash'
local users = require('coupon.hashes').users

-- An entry of more bytes than this, which is about 50 campaigns, is left to coupon/long_entries.lua.
local SHORT_ENTRY = 512

local function pattern(gen)
  return ',' .. gen .. ':(%d+):(%d+)'
end

-- Returns the allowance that a user has used in a campaign, and their latest rank there or ''.
local function usage(user, gen)
  local entry = hash.get(users, user)
  if not entry then return 0, '' end
  if #entry > SHORT_ENTRY then entry = require('coupon.long_entries').get(user, gen) end
  local used, latest = string.match(entry, pattern(gen))
  return tonumber(used or 0), latest or ''
end

-- Is setUsage, but takes none of the script's effort.
local function store(user, gen, used, latest)
  local entry, section = hash.get(users, user) or '', ''
  if latest ~= '' then section = ',' .. gen .. ':' .. string.format('%d', used) .. ':' .. latest end
  if #entry > SHORT_ENTRY then
    require('coupon.long_entries').put(user, gen, section)
    return
  end
  entry = string.gsub(entry, pattern(gen), '') .. section
  if entry == '' then
    hash.drop(users, user)
  else
    hash.put(users, user, entry)
  end
end

-- Replaces a user's section for a campaign. With '' as the latest rank, it removes the section.
local function setUsage(user, gen, used, latest)
  local isLong = #(hash.get(users, user) or '') > SHORT_ENTRY
  store(user, gen, used, latest)
  if isLong then require('coupon.long_entries').count(user) end
end

-- Counts a new coupon against a user. Returns the rank of their previous one in the campaign, or ''.
-- It never ends a batch early: the batch has fetched all its users' entries, and would fetch them again.
local function charge(user, gen, rank)
  if users.cache[user] == false or not hash.get(users, user) then
    hash.put(users, user, ',' .. gen .. ':1:' .. rank)
    return ''
  end
  local used, previous = usage(user, gen)
  store(user, gen, used + 1, rank)
  return previous
end

-- Returns the gens, up to 'newest', of the campaigns in which a user has coupons, as rising numbers; and
-- the text of the user's latest rank for each. It is for reads, so it does not see a batch's changes.
local function gensOf(user, newest)
  local gens, latestRanks, count = {}, {}, 0
  for digits, latest in string.gmatch(hash.get(users, user) or '', ',(%d+):%d+:(%d+)') do
    local gen = digits + 0
    if gen <= newest then
      count = count + 1
      gens[count] = gen
      latestRanks[gen] = latest
    end
  end
  table.sort(gens)
  return gens, latestRanks
end

return { usage = usage, setUsage = setUsage, charge = charge, gensOf = gensOf }
