-- Code generated from internal/schema. DO NOT EDIT.
-- The reservation record: a reservation, or a place on a waiting list.

local flag = require('core.store.text').flag

local function decode(text)
  local gens, user, receipt, state, createdAt, ttl, waitlist, slot, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a reservation record is damaged') end
  local heldAt, deadline, endedAt, cause, waves, keys, customTTL =
    '', '', '', '', '', '', ''
  if at <= #text then
    heldAt, deadline, endedAt, cause, waves, keys, customTTL, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a reservation record is damaged') end
  local self = {
    gens = gens,
    user = user,
    receipt = receipt,
    state = state,
    createdAt = createdAt,
    ttl = ttl,
    waitlist = waitlist == '1',
    slot = slot,
    heldAt = heldAt,
    deadline = deadline,
    endedAt = endedAt,
    cause = cause,
    waves = waves,
    keys = keys,
    customTTL = customTTL == '1',
    changed = false,
  }
  return self
end

local function later(self)
  if self.heldAt == '' and self.deadline == '' and self.endedAt == '' and self.cause == '' and
    self.waves == '' and self.keys == '' and not self.customTTL then return '' end
  return '\031' .. self.heldAt .. '\031' .. self.deadline .. '\031' .. self.endedAt .. '\031' .. self.cause ..
    '\031' .. self.waves .. '\031' .. self.keys .. '\031' .. flag(self.customTTL)
end

-- self is the record.
local function encode(self)
  return self.gens .. '\031' .. self.user .. '\031' .. self.receipt .. '\031' .. self.state ..
    '\031' .. self.createdAt .. '\031' .. self.ttl .. '\031' .. flag(self.waitlist) ..
    '\031' .. self.slot .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\031\031\031\031' }
