-- tend: has the batch settle what is due among a campaign's reservations, for a reader who found some.
--
-- Arguments  name
-- Replies    ok

local campaigns = require 'coupon.campaigns'

local function run(args)
  campaigns.find(args.name) -- the end of the batch tends every campaign that it has read
  return 'ok'
end

return { run = run }
