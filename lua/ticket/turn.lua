-- occupy, vacate: let one file at a time be imported, so that what it was checked against holds
-- until it is written. The turn is the temporary record 'i': the file's digest, then the id of the
-- run that has it, or nothing once runs of the same file have shared it.
--
-- Keys       see lib/temporary.lua
-- Arguments  the file's digest; the run's id; for occupy, how long the turn lasts, in ms;
--            for vacate, 1 if the whole file is in
-- Replies    ok | conflict (occupy, while another file has the turn)

define('occupy', 3, function(file, run, ttl)
  local turn = get(temporary, 'i') or file .. run
  if sub(turn, 1, #file) ~= file then
    return refuse('conflict', 'another file is being imported into this sequence; try again when it is done')
  end
  keep('i', turn == file .. run and turn or file, now + ttl)
  return 'ok'
end)

-- A run that failed leaves a shared turn to lapse, as another may still be writing.
define('vacate', 3, function(file, run, whole)
  local turn = get(temporary, 'i') or ''
  if turn == file .. run or whole == '1' and sub(turn, 1, #file) == file then forget('i') end
  return 'ok'
end)
