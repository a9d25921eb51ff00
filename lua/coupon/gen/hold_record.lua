-- Code generated from internal/schema. DO NOT EDIT.
-- The hold record: a hold on the locks of some campaigns.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag
local split = require('core.store.text').split

local function decode(text)
  local gens, token, keys, fresh, ttl, deadline, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a hold record is damaged') end
  if at <= #text then error('a hold record is damaged') end
  local self = {
    gens = split(gens, '\030'),
    token = token,
    keys = split(keys, '\030'),
    fresh = fresh == '1',
    ttl = ttl == '0' and 0 or ttl + 0,
    deadline = deadline == '0' and 0 or deadline + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return table.concat(self.gens, '\030') .. '\031' .. self.token .. '\031' .. table.concat(self.keys, '\030') ..
    '\031' .. flag(self.fresh) .. '\031' .. (self.ttl == 0 and '0' or digits(self.ttl)) ..
    '\031' .. (self.deadline == 0 and '0' or digits(self.deadline))
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\0310\0310' }
