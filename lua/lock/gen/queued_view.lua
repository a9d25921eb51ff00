-- Code generated from internal/schema. DO NOT EDIT.
-- The queued view: a waiter's place.

local digits = require('core.text').digits

local function encode(pollIn, deadline, number)
  return 'queued\029' .. (pollIn == 0 and '0' or digits(pollIn)) .. '\031' .. deadline .. '\031' .. number
end

return { encode = encode }
