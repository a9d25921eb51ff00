-- The entries of users who have coupons in many campaigns: see coupon/issuing/users.lua.
--
-- Copying such an entry for every change would cost a batch the entry's length times its calls. So the
-- hash keeps the entry as it was read, and the changed sections are put into it once, at the commit.

local budget = require 'core.waiting.budget'
local commit = require 'core.store.commit'
local hash = require 'core.store.hash'
local users = require('coupon.campaign.hashes').users

-- Reading and rewriting this much of an entry takes about as long as handling one key of a lease.
local BYTES_PER_EFFORT = 256
local MOST_EFFORT = 512

-- For each user, the sections that the batch has looked for: by gen, and in 'list' in the order of looking.
-- A section has its 'text', which is '' if there is none, and the place 'from' and 'to' of its stored text.
local byUser = {}

local function comesFirst(a, b)
  if a.from ~= b.from then return a.from < b.from end
  return a.number < b.number
end

local function withChanges(entry, sections)
  table.sort(sections, comesFirst)
  local pieces, at = {}, 1
  for _, section in ipairs(sections) do
    pieces[#pieces + 1] = string.sub(entry, at, section.from - 1)
    pieces[#pieces + 1] = section.text
    at = section.to + 1
  end
  pieces[#pieces + 1] = string.sub(entry, at)
  return table.concat(pieces)
end

local function encodeChanged()
  for user, known in pairs(byUser) do
    local entry = known.changed and withChanges(hash.get(users, user), known.list)
    if entry == '' then
      hash.drop(users, user)
    elseif entry then
      hash.put(users, user, entry)
    end
  end
end

commit.register({ stage = commit.ENCODE, save = encodeChanged })

-- A plain search is many times quicker than a pattern. A section that is not there belongs at the end.
local function locate(entry, gen)
  local from = string.find(entry, ',' .. gen .. ':', 1, true)
  if not from then return { text = '', from = #entry + 1, to = #entry } end
  local to = (string.find(entry, ',', from + 1, true) or #entry + 1) - 1
  return { text = string.sub(entry, from, to), from = from, to = to }
end

local function sectionOf(user, gen)
  byUser[user] = byUser[user] or { byGen = {}, list = {}, changed = false, counted = false }
  local known = byUser[user]
  if not known.byGen[gen] then
    local section = locate(hash.get(users, user), gen)
    section.number = #known.list + 1
    known.list[section.number] = section
    known.byGen[gen] = section
  end
  return known.byGen[gen]
end

-- Returns the text of a user's section for a campaign, or ''.
local function get(user, gen)
  return sectionOf(user, gen).text
end

local function put(user, gen, text)
  sectionOf(user, gen).text = text
  byUser[user].changed = true
end

-- Counts an entry that has been put against the script's effort, once. However long it is, it leaves
-- room for more calls, which may find it read already.
local function count(user)
  if byUser[user].counted then return end
  byUser[user].counted = true
  budget.exert(math.min(#hash.get(users, user) / BYTES_PER_EFFORT, MOST_EFFORT))
end

return { get = get, put = put, count = count }
