-- Code generated from internal/schema. DO NOT EDIT.
-- The sequence view: a sequence's settings and counters.

local digits = require('core.store.text').digits

-- self is the sequence.
local function encode(self)
  return self.prefix .. '\031' .. self.start .. '\031' .. self.maxAttempts .. '\031' .. self.createdAt ..
    '\031' .. (self.next == 0 and '0' or digits(self.next)) ..
    '\031' .. (self.gaps == 0 and '0' or digits(self.gaps)) ..
    '\031' .. (self.purged == 0 and '0' or digits(self.purged)) ..
    '\031' .. (self.width == 0 and '0' or digits(self.width)) ..
    '\031' .. (self.firstBackoff == 0 and '0' or digits(self.firstBackoff)) ..
    '\031' .. (self.maxBackoff == 0 and '0' or digits(self.maxBackoff))
end

return { encode = encode }
