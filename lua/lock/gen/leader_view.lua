-- Code generated from internal/schema. DO NOT EDIT.
-- The leader view: the exclusive holder of a key; its token is 0 if there is none.

local function encode(token, owner)
  return token .. '\031' .. owner
end

return { encode = encode }
