-- Code generated from internal/schema. DO NOT EDIT.
-- The brief view: a new ticket, less what its request says.

local digits = require('core.store.text').digits

local function encode(prefix, number, createdAt, width)
  return 'brief\029' .. prefix .. '\031' .. number .. '\031' .. createdAt ..
    '\031' .. (width == 0 and '0' or digits(width))
end

return { encode = encode }
