-- register: notes a sequence's name. Sequences are in different slots, so the
-- list of them lives in the scope with the empty name.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  the name
-- Replies    ok

define('register', 1, function(name)
  entries[name] = '0'
  return 'ok'
end)
