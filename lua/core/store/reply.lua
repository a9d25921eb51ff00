-- A step replies with a word, and then parts. The word is a kind of internal/codec, or an
-- error code of internal/fault.

local OK = 'ok' .. PART

-- The subject names what refuses or, for 'invalid', the field at fault.
local function refuse(code, message, subject)
  return code .. PART .. (message or '') .. PART .. (subject or '')
end

-- Returns what follows the word if a reply is 'ok', and otherwise nil.
local function okParts(reply)
  if string.sub(reply, 1, #OK) ~= OK then return nil end
  return string.sub(reply, #OK + 1)
end

return {
  OK = OK,
  REPLAYED = 'replayed' .. PART,
  AGAIN = 'again',
  -- A list of items that may be large ends once it has this many bytes, which take a script about 4 ms.
  PAGE_BYTES = 131072,
  FULL = 'unavailable' .. PART .. 'Redis is out of memory; nothing was done',
  refuse = refuse,
  okParts = okParts,
}
