-- Code generated from internal/schema. DO NOT EDIT.
-- The skip view: where a sequence goes on after a loss, and how many numbers it has skipped.

local digits = require('core.store.text').digits

local function encode(next, skipped)
  return (next == 0 and '0' or digits(next)) .. '\031' .. (skipped == 0 and '0' or digits(skipped))
end

return { encode = encode }
