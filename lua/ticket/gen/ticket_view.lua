-- Code generated from internal/schema. DO NOT EDIT.
-- The ticket view: a ticket.

local digits = require('core.store.text').digits

-- self is the progress.
local function encode(self, prefix, number, width, body)
  return prefix .. '\031' .. number .. '\031' .. (width == 0 and '0' or digits(width)) .. '\031' .. self.state ..
    '\031' .. self.queue .. '\031' .. self.attempts .. '\031' .. self.worker .. '\031' .. self.deadline ..
    '\031' .. self.updatedAt .. '\031' .. self.result .. '\031' .. self.group .. '\031' .. self.notBefore ..
    '\031' .. self.failure .. '\031' .. body
end

return { encode = encode }
