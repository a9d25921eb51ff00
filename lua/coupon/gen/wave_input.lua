-- Code generated from internal/schema. DO NOT EDIT.
-- The wave input: a wave as an operator gives it.

local function decode(text)
  local opensAt, closesAt, stock, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a wave input is damaged') end
  if at <= #text then error('a wave input is damaged') end
  local self = {
    opensAt = opensAt == '0' and 0 or opensAt + 0,
    closesAt = closesAt == '0' and 0 or closesAt + 0,
    stock = stock == '0' and 0 or stock + 0,
    changed = false,
  }
  return self
end

return { decode = decode }
