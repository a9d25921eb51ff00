-- A step replies with a word, and then parts. The word is a kind of internal/codec, or an
-- error code of internal/fault.

local PART = require('core.store.text').PART

-- The subject is the campaign that refuses or, for 'invalid', the field at fault.
local function refuse(code, message, subject)
  return code .. PART .. (message or '') .. PART .. (subject or '')
end

-- Returns what follows the word if a reply is 'ok', and otherwise nil.
local function okParts(reply)
  return string.match(reply, '^ok\29(.*)')
end

return {
  OK = 'ok\29',
  REPLAYED = 'replayed\29',
  AGAIN = 'again',
  -- A list of items that may be large ends once it has this many bytes, which take a script about 4 ms.
  PAGE_BYTES = 131072,
  FULL = 'unavailable\29Redis is out of memory; nothing was done',
  refuse = refuse,
  okParts = okParts,
}
