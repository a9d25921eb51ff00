-- Records of one layout in a hash, under a common prefix. Each is decoded at most once in a
-- batch. Whoever changes one sets its 'changed', and it is encoded once, at the commit.

local commit = require 'core.store.commit'
local hash = require 'core.store.hash'

local function encodeChanged(records)
  local isEmpty = records.isEmpty
  for id, record in pairs(records.byId) do
    if record.changed then
      local field = records.prefix .. id
      if isEmpty and isEmpty(record) then
        hash.drop(records.hash, field)
      else
        hash.put(records.hash, field, records.codec.encode(record))
      end
    end
  end
end

-- 'isEmpty', if given, tells a record that says nothing, which is dropped instead of stored.
local function new(storedIn, prefix, codec, isEmpty)
  local records = {
    hash = storedIn,
    prefix = prefix,
    codec = codec,
    isEmpty = isEmpty,
    byId = {},
    stage = commit.ENCODE,
    save = encodeChanged,
    next = false,
  }
  commit.register(records)
  return records
end

-- Returns a record, or nil.
local function find(records, id)
  local record = records.byId[id]
  if record then return record end
  local text = hash.get(records.hash, records.prefix .. id)
  if not text then return nil end
  record = records.codec.decode(text)
  records.byId[id] = record
  return record
end

-- Returns a new record: the one given, or a blank one. It is stored only once it is 'changed'.
local function add(records, id, record)
  record = record or records.codec.decode(records.codec.BLANK)
  records.byId[id] = record
  return record
end

local function remove(records, id)
  records.byId[id] = nil
  hash.drop(records.hash, records.prefix .. id)
end

-- Returns a codec that reads a damaged record as a blank one, for records that rebuild themselves.
local function forgiving(codec)
  local function decode(text)
    local intact, record = pcall(codec.decode, text)
    return intact and record or codec.decode(codec.BLANK)
  end
  return { decode = decode, encode = codec.encode, BLANK = codec.BLANK }
end

return { forgiving = forgiving, new = new, find = find, add = add, remove = remove }
