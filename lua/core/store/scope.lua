-- A scope's main hash, and its stored format. The format is the first field of the record 'meta', which a new scope
-- lacks. While internal/migrate converts a scope, that record is the new format's number, 'm' and a token.

local hash = require 'core.store.hash'
local keys = require 'core.gen.keys'

local main = hash.new(keys.main)
hash.want(main, 'meta')

-- Returns the script's error unless the scope is new or has this build's format.
--   FORMAT  it has a later one
--   OLDER   it has an earlier one, or is being migrated
local function formatRefusal()
  local stored, migrating = string.match(hash.get(main, 'meta') or '', '^(%d+)(m?)')
  if not stored or stored == keys.FORMAT and migrating == '' then return nil end
  if tonumber(stored) <= tonumber(keys.FORMAT) then
    return redis.error_reply('OLDER the stored data has yet to be migrated to format ' .. keys.FORMAT)
  end
  return redis.error_reply('FORMAT the stored data has format ' .. stored ..
    ' and this build reads format ' .. keys.FORMAT .. '; upgrade firstcome')
end

return { main = main, formatRefusal = formatRefusal }
