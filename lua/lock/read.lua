-- The reading program of a namespace of locks.

return require('core.read')(require 'lock.gen.reads')
