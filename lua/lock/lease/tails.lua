-- A tail is a record that follows another's own fields when that has need of it, after a field with its name.
-- Fields that this build does not know come last, whether or not there is a tail.

local tails = {}

-- Takes a tail out of what a record's codec did not know. Returns it, or nil.
function tails.take(record, name, codec)
  local start = FIELD .. name .. FIELD
  if string.sub(record.unknown, 1, #start) ~= start then return nil end
  local tail = codec.decode(string.sub(record.unknown, #start + 1))
  record.unknown = tail.unknown
  tail.unknown = nil
  return tail
end

-- Encodes a record with a tail that is encoded already.
function tails.encode(record, codec, name, tail)
  local unknown = record.unknown
  record.unknown = FIELD .. name .. FIELD .. tail .. (unknown or '')
  local text = codec.encode(record)
  record.unknown = unknown
  return text
end

return tails
