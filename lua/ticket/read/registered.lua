-- registered: lists the names that register has noted.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the name to start after; the most to return
-- Replies    ok, then the next cursor or '', then the names

define('registered', 2, function(after, limit)
  local names = call('ZRANGEBYLEX', INDEX, '(' .. after, '+', 'LIMIT', 0, limit + 1)
  local more = #names > tonumber(limit) and table.remove(names)
  return OK .. (more and names[#names] or '') .. PART .. concat(names, PART)
end)
