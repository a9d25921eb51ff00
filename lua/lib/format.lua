-- Refuses data written in a later format. Every scope's 'meta' field starts with its format.

local function laterFormat()
  local format = tonumber(string.match(get(main, 'meta') or '', '^%d+') or FORMAT)
  if format > FORMAT then
    return redis.error_reply('FORMAT the stored data has format ' .. format ..
      ' and this build reads format ' .. FORMAT .. '; upgrade firstcome')
  end
end
