-- The sequence's record, 'meta' in the main hash.
-- Always: tickets + purged + gaps = next - first. Only an import or an accepted loss makes gaps.

local records = require 'core.store.records'
local scope = require 'core.store.scope'

local metas = records.new(scope.main, '', require 'ticket.gen.meta_record')

-- Returns the sequence, or nil and a refusal.
local function find()
  local sequence = metas.byId.meta or records.find(metas, 'meta')
  if not sequence then return nil, 'not_found' .. PART .. 'no such sequence; create it first' end
  return sequence
end

-- Returns a new, blank sequence.
local function add()
  return records.add(metas, 'meta')
end

return { find = find, add = add }
