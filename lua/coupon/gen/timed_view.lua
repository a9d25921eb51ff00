-- Code generated from internal/schema. DO NOT EDIT.
-- The timed view: an event and its time.

local function encode(at, event)
  return at .. '\031' .. event
end

return { encode = encode }
