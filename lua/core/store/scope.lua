-- A scope's main hash, and its stored format. The format is the first field of the record
-- 'meta'. A scope starts in format 1, and no build touches one whose format it does not know.

local hash = require 'core.store.hash'
local keys = require 'core.gen.keys'

local FIRST_FORMAT = 1

local main = hash.new(keys.main)
hash.want(main, 'meta')

-- Returns the script's error if the scope's format is later than the newest that this build knows.
local function refusalIfLater(newest)
  local stored = tonumber(string.match(hash.get(main, 'meta') or '', '^%d+') or FIRST_FORMAT)
  if stored <= newest then return nil end
  return redis.error_reply('FORMAT the stored data has format ' .. stored ..
    ' and this build reads format ' .. newest .. '; upgrade firstcome')
end

-- A step calls this when it first stores something that an older build would misread or erase.
-- The format rises in the same commit, so such a build either sees neither or refuses the scope.
local function raiseFormat(meta, format)
  if meta.format < format then
    meta.format = format
    meta.changed = true
  end
end

return { FIRST_FORMAT = FIRST_FORMAT, main = main, refusalIfLater = refusalIfLater, raiseFormat = raiseFormat }
