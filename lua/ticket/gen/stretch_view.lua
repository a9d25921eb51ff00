-- Code generated from internal/schema. DO NOT EDIT.
-- The stretch view: how many tickets a step of long work handled, and the last that it looked at.

local digits = require('core.store.text').digits

local function encode(count, last)
  return (count == 0 and '0' or digits(count)) .. '\031' .. last
end

return { encode = encode }
