-- Code generated from internal/schema. DO NOT EDIT.
-- The notes input: what a process says of a batch that is not an ordinary one.

local function decode(text)
  local isResent, isInGrace, epoch, point, next, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a notes input is damaged') end
  if at <= #text then error('a notes input is damaged') end
  local self = {
    isResent = isResent == '1',
    isInGrace = isInGrace == '1',
    epoch = epoch,
    point = point,
    next = next,
    changed = false,
  }
  return self
end

return { decode = decode }
