-- The reading program of one sequence.

return require('core.batch.read')(require 'ticket.gen.reads')
