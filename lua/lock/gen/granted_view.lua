-- Code generated from internal/schema. DO NOT EDIT.
-- The granted view: the message to a waiter that now holds all its keys.

local function encode(deadline, tokens)
  return deadline .. '\031' .. table.concat(tokens, '\030')
end

return { encode = encode }
