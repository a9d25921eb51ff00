-- The namespace's record 'meta', which is blank until something changes it.

local keys = require 'core.gen.keys'
local records = require 'core.store.records'
local scope = require 'core.store.scope'

local metas = records.new(scope.main, '', require 'lock.gen.meta_record')

return records.find(metas, 'meta') or records.add(metas, 'meta', { format = keys.FORMAT, token = '0' })
