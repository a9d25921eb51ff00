-- init: makes the sequence, unless the same one exists.
--
-- Keys       see lib/ticket/state.lua
-- Arguments  prefix; first number; most attempts, or 0
-- Replies    ok (made) or replayed (the same again) | conflict | unavailable

define('init', 3, function(prefix, start, attempts)
  local s, spec = sequence(), start .. LIST .. attempts
  if s then
    return s.spec == spec and s.prefix == prefix and 'replayed' or refuse('conflict', 'the sequence exists with other settings')
  end
  if full then return FULL end
  storedMeta = decode(concat({ FORMAT, spec, prefix, start, attempts, now, start, start }, FIELD), META)
  storedMeta.changed = true
  return 'ok'
end)
