-- The reading program of a namespace of campaigns.

return require('core.batch.read').run(require 'coupon.gen.reads')
