-- Holds on campaign locks, kept as 'h<secret>' among the temporary records.
-- A campaign is locked while its heldUntil is in the future, by the hold that has its token.

-- 'keys' lists the pending coupons under the hold; 'fresh' is 1 if it made them, and so may take them back.
local HOLD = { 'gens', 'token', 'keys', 'fresh', 'ttl', 'deadline', numbers = 4 }

local function extend(hold, deadline)
  hold.deadline = deadline
  for _, c in ipairs(hold.campaigns) do c.token, c.heldUntil, c.changed = hold.token, deadline, true end
  keep('h' .. hold.secret, encode(hold, HOLD), deadline)
end

local function takeHold(secret, list, ttl, deadline)
  local m, gens = meta(), {}
  m.token, m.changed = digits(math.max((tonumber(m.token) or 0) + 1, micros)), true
  for i = 1, #list do gens[i], list[i].owner = list[i].gen, '' end
  local hold = { secret = secret, campaigns = list, gens = concat(gens, LIST), token = m.token, keys = '', ttl = ttl }
  extend(hold, deadline)
  return hold
end

-- Returns a hold that has not ended. Its 'broken' is set if one of its campaigns is deleted.
local function liveHold(secret)
  local text = get(temporary, 'h' .. secret)
  local hold = text and decode(text, HOLD)
  if not hold or hold.deadline <= now then return end
  hold.secret, hold.campaigns = secret, {}
  for _, gen in ipairs(split(hold.gens, LIST)) do
    local c = campaignOf(gen)
    if c and c.token == hold.token then hold.campaigns[#hold.campaigns + 1] = c else hold.broken = true end
  end
  return hold
end

local function holdView(hold)
  return hold.secret .. FIELD .. hold.token .. FIELD .. (hold.deadline - now)
end
