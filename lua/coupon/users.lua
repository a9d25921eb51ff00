-- What each user has of each campaign. A user's entry has a section ',<gen>:<used>:<latest>' for
-- each: the allowance used, and the rank of the latest coupon, which leads to the earlier ones.

local hash = require 'core.hash'
local users = require('coupon.hashes').users

local function pattern(gen)
  return ',' .. gen .. ':(%d+):(%d+)'
end

-- Returns the allowance that a user has used in a campaign, and their latest rank there or ''.
local function usage(user, gen)
  local entry = hash.get(users, user)
  if not entry then return 0, '' end
  local used, latest = string.match(entry, pattern(gen))
  return tonumber(used or 0), latest or ''
end

-- Replaces a user's section for a campaign. With '' as the latest rank, it removes the section.
local function setUsage(user, gen, used, latest)
  local entry = string.gsub(hash.get(users, user) or '', pattern(gen), '')
  if latest ~= '' then entry = entry .. ',' .. gen .. ':' .. string.format('%d', used) .. ':' .. latest end
  if entry == '' then
    hash.drop(users, user)
  else
    hash.put(users, user, entry)
  end
end

-- Counts a new coupon against a user. Returns the rank of their previous one in the campaign, or ''.
local function charge(user, gen, rank)
  if users.cache[user] == false or not hash.get(users, user) then
    hash.put(users, user, ',' .. gen .. ':1:' .. rank)
    return ''
  end
  local used, previous = usage(user, gen)
  setUsage(user, gen, used + 1, rank)
  return previous
end

-- Returns the gens of the campaigns in which a user has coupons, as numbers.
local function gensOf(user)
  local gens = {}
  for gen in string.gmatch(hash.get(users, user) or '', ',(%d+):') do gens[#gens + 1] = tonumber(gen) end
  return gens
end

return { usage = usage, setUsage = setUsage, charge = charge, gensOf = gensOf }
