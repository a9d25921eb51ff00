-- Returns the reply of a step that raised an error, and so changed nothing.

return function(raised)
  local message = type(raised) == 'table' and raised.err or tostring(raised)
  -- A control character could be taken for a separator.
  return 'failed\29' .. string.gsub(message, '%c', ' ')
end
