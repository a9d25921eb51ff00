-- tidy: does nothing itself; every batch starts by returning lapsed claims.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  none
-- Replies    ok

define('tidy', 0, function() return 'ok' end)
