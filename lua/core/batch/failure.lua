-- Returns the reply of a step that raised an error, and so changed nothing.

local function replyFor(raised)
  local message = type(raised) == 'table' and raised.err or tostring(raised)
  -- A control character could be taken for a separator.
  return 'failed' .. PART .. string.gsub(message, '%c', ' ')
end

return { replyFor = replyFor }
