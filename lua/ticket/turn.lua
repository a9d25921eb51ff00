-- occupy, vacate: let one file at a time be imported, so that what it was checked against holds
-- until it is written. The turn is the temporary record 'i'. Runs of the same file share it.
--
-- Keys       see lib/temporary.lua
-- Arguments  the file's digest; for occupy, also how long the turn lasts, in ms
-- Replies    ok | conflict (occupy, while another file has the turn)

define('occupy', 2, function(file, ttl)
  if (get(temporary, 'i') or file) ~= file then
    return refuse('conflict', 'another file is being imported into this sequence; try again when it is done')
  end
  keep('i', file, now + ttl)
  return 'ok'
end)

define('vacate', 1, function(file)
  if get(temporary, 'i') == file then forget('i') end
  return 'ok'
end)
