-- The reading program of a namespace of locks.

return require('core.batch.read').run(require 'lock.gen.reads')
