-- The reading program of a namespace of campaigns.

return require('core.read')(require 'coupon.gen.reads')
