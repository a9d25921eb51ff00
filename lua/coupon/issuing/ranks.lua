-- Each campaign's codes in rank order, where a pool's unissued codes follow its issued ones.
-- The hash field '<gen>:<n>' lists 32 entries: each a code's key, then FIELD and its spelling
-- if that differs. Entries are only ever added or removed at the end, and only an unissued one is replaced.

local commit = require 'core.store.commit'
local hash = require 'core.store.hash'
local keys = require 'coupon.gen.keys'
local text = require 'core.store.text'

local CHUNK = 32

local stored = hash.new(keys.ranks)

-- A chunk is a list of pieces which, joined, make its field. Adding to it needs no more than
-- that. It is 'split', into one piece for each entry, only when an entry is read or removed.
local chunks = {}
-- By campaign, the chunk that was used last. Its 'base' is the rank before its first.
local latestChunks = {}

local function encodeChanged()
  for field, chunk in pairs(chunks) do
    if chunk.changed and chunk.pieces[1] then
      hash.put(stored, field, table.concat(chunk.pieces, LIST))
    elseif chunk.changed then
      hash.drop(stored, field)
    end
  end
end

commit.register({ stage = commit.ENCODE, save = encodeChanged })

-- Returns the chunk that has a rank, and the rank's place in it.
local function chunkAt(campaign, rank)
  local place = (rank - 1) % CHUNK + 1
  local chunk = latestChunks[campaign]
  if chunk and chunk.base == rank - place then return chunk, place end
  local base = rank - place
  local field = campaign.gen .. ':' .. text.digits(base / CHUNK)
  chunk = chunks[field] or { pieces = { hash.get(stored, field) or nil }, base = base, changed = false }
  chunks[field] = chunk
  latestChunks[campaign] = chunk
  return chunk, place
end

local function entriesOf(chunk)
  if not chunk.split then
    chunk.pieces = text.split(table.concat(chunk.pieces, LIST), LIST)
    chunk.split = true
  end
  return chunk.pieces
end

-- Returns an entry's key, and its spelling or ''.
local function parse(entry)
  local at = string.find(entry, FIELD, 1, true)
  if not at then return entry, '' end
  return string.sub(entry, 1, at - 1), string.sub(entry, at + 1)
end

-- Returns the key of the code at a rank, and its spelling or ''.
local function codeAt(campaign, rank)
  local chunk, place = chunkAt(campaign, rank)
  return parse(entriesOf(chunk)[place] or '')
end

-- The rank must be the one after the campaign's last.
local function append(campaign, rank, entry)
  local chunk = chunkAt(campaign, rank)
  local pieces = chunk.pieces
  pieces[#pieces + 1] = entry
  chunk.changed = true
end

local function replace(campaign, rank, key, spelling)
  local chunk, place = chunkAt(campaign, rank)
  entriesOf(chunk)[place] = spelling == '' and key or key .. FIELD .. spelling
  chunk.changed = true
end

-- The rank must be the campaign's last.
local function removeLast(campaign, rank)
  local chunk, place = chunkAt(campaign, rank)
  entriesOf(chunk)[place] = nil
  chunk.changed = true
end

return { CHUNK = CHUNK, parse = parse, codeAt = codeAt, append = append, replace = replace, removeLast = removeLast }
