-- The namespace's record 'meta'.

local records = require 'core.store.records'
local scope = require 'core.store.scope'

local metas = records.new(scope.main, '', require 'coupon.gen.meta_record')

-- Returns the record, which is blank until something changes it.
local function get()
  local meta = records.find(metas, 'meta')
  if not meta then
    meta = records.add(metas, 'meta')
    meta.format = require('core.gen.keys').FORMAT
  end
  return meta
end

return { get = get }
