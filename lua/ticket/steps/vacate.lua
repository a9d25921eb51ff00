-- vacate: undoes occupy. A run that failed leaves a shared occupation to lapse, as another may still be writing.
--
-- Arguments  file, its digest; run, its id; complete, if the whole file is in
-- Replies    ok

local expiring = require 'core.store.expiring'

local function run(args)
  local occupant = expiring.get('i') or ''
  local alone = occupant == args.file .. args.run
  local sameFile = string.sub(occupant, 1, #args.file) == args.file
  if alone or args.complete and sameFile then expiring.drop('i') end
  return 'ok'
end

return { run = run }
