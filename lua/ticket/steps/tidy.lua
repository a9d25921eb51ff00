-- tidy: does nothing itself. A reader sends it because every batch starts by returning lapsed claims.
--
-- Arguments  none
-- Replies    ok

local function run()
  return 'ok'
end

return { run = run }
