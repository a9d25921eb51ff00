-- Code generated from internal/schema. DO NOT EDIT.
-- The granted view: the message to a waiter that holds all its keys, for its ttl.

local function encode(tokens, stamp)
  return table.concat(tokens, '\030') .. '\031' .. stamp
end

return { encode = encode }
