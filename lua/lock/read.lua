-- The reading program of a namespace of locks.

return require('core.batch.read')(require 'lock.gen.reads')
