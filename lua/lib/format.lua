-- Refuses data written in a later format. Every scope's 'meta' field starts with its format.

local function laterFormat()
  local stored = tonumber(string.match(get(main, 'meta') or '', '^%d+') or FORMAT)
  if stored > FORMAT then
    return redis.error_reply('FORMAT the stored data has format ' .. stored ..
      ' and this build reads format ' .. FORMAT .. '; upgrade firstcome')
  end
end
