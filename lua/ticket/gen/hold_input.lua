-- Code generated from internal/schema. DO NOT EDIT.
-- The hold input: what holds a new ticket back.

local function decode(text)
  local group, delay, notBefore, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a hold input is damaged') end
  if at <= #text then error('a hold input is damaged') end
  local self = {
    group = group,
    delay = delay == '0' and 0 or delay + 0,
    notBefore = notBefore,
    changed = false,
  }
  return self
end

return { decode = decode }
