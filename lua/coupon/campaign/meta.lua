-- Returns the namespace's record 'meta', which is blank until something changes it.

local records = require 'core.store.records'
local scope = require 'core.store.scope'

local metas = records.new(scope.main, '', require 'coupon.gen.meta_record')

return function()
  local meta = records.find(metas, 'meta')
  if not meta then
    meta = records.add(metas, 'meta')
    meta.format = require('core.gen.keys').FORMAT
  end
  return meta
end
