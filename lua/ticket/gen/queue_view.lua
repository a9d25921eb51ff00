-- Code generated from internal/schema. DO NOT EDIT.
-- The queue view: a queue's waiting claims, and its tickets in each state.

local digits = require('core.store.text').digits

-- self is the queue.
local function encode(self, workers)
  return self.name .. '\031' .. (workers == 0 and '0' or digits(workers)) ..
    '\031' .. (self.w == 0 and '0' or digits(self.w)) .. '\031' .. (self.c == 0 and '0' or digits(self.c)) ..
    '\031' .. (self.d == 0 and '0' or digits(self.d)) .. '\031' .. (self.f == 0 and '0' or digits(self.f)) ..
    '\031' .. (self.x == 0 and '0' or digits(self.x)) .. '\031' .. (self.t == 0 and '0' or digits(self.t)) ..
    '\031' .. (self.b == 0 and '0' or digits(self.b))
end

return { encode = encode }
