-- The reading program of one sequence.

return require('core.read')(require 'ticket.gen.reads')
