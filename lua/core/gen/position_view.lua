-- Code generated from internal/schema. DO NOT EDIT.
-- The position view: how far a scope's history had come: see lua/core/store/history.lua.

local function encode(epoch, point, next)
  return epoch .. '\031' .. point .. '\031' .. next
end

return { encode = encode }
