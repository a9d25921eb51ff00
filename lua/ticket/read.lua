-- The reading program of one sequence.

return require('core.batch.read').run(require 'ticket.gen.reads')
