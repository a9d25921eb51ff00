-- Code generated from internal/schema. DO NOT EDIT.
-- The branch record: the hold that a family has nested in a later namespace.

local digits = require('core.store.text').digits
local split = require('core.store.text').split

local function decode(text)
  local namespace, request, secrets, expectedUntil, stamp, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a branch record is damaged') end
  if at <= #text then error('a branch record is damaged') end
  local self = {
    namespace = namespace,
    request = request,
    secrets = split(secrets, '\030'),
    expectedUntil = expectedUntil == '0' and 0 or expectedUntil + 0,
    stamp = stamp == '0' and 0 or stamp + 0,
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return self.namespace .. '\031' .. self.request .. '\031' .. table.concat(self.secrets, '\030') ..
    '\031' .. (self.expectedUntil == 0 and '0' or digits(self.expectedUntil)) ..
    '\031' .. (self.stamp == 0 and '0' or digits(self.stamp))
end

return { decode = decode, encode = encode, BLANK = '\031\031\0310\0310' }
