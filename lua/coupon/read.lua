-- The reading program of a namespace of campaigns.

return require('core.batch.read')(require 'coupon.gen.reads')
