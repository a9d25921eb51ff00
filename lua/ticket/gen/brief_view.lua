-- Code generated from internal/schema. DO NOT EDIT.
-- The brief view: a new ticket, less what its request says.

local function encode(prefix, number, createdAt)
  return 'brief\029' .. prefix .. '\031' .. number .. '\031' .. createdAt
end

return { encode = encode }
