-- Code generated from internal/schema. DO NOT EDIT.
-- The event view: an event, whose subject is a coupon view or a campaign view.

local function encode(kind, subject)
  return kind .. '\031' .. subject
end

return { encode = encode }
