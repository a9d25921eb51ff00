-- probe: checks an import's rows against the tickets that exist.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  a list of numbers; a list of their rows' digests
-- Replies    ok, then the first number whose ticket did not come from that row, or 0

define('probe', 2, function(numbers, digests)
  digests = split(digests, LIST)
  for i, number in ipairs(split(numbers, LIST)) do
    local body = get(bodies, number)
    if body and sub(body, 1, #digests[i]) ~= digests[i] then return OK .. number end
  end
  return OK .. 0
end)
