-- Code generated from internal/schema. DO NOT EDIT.
-- The hold input: what holds a new ticket back.

local function decode(text)
  local group, delay, notBefore, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a hold input is damaged') end
  return {
    group = group,
    delay = delay == '0' and 0 or delay + 0,
    notBefore = notBefore,
    unknown = at <= #text and string.sub(text, at) or nil,
  }
end

return { decode = decode }
