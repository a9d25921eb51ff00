-- Code generated from internal/schema. DO NOT EDIT.
-- The timed view: an event, its time and its author.

local function encode(at, actor, reason, expiresAt, wave, event)
  return at .. '\031' .. actor .. '\031' .. reason .. '\031' .. expiresAt .. '\031' .. wave .. '\031' .. event
end

return { encode = encode }
