-- Code generated from internal/schema. DO NOT EDIT.
-- The issued view: the event of a new coupon, made in one piece.

local function encode(campaign, code, state, rank, issuedAt, user)
  return 'i\031' .. campaign .. '\031' .. code .. '\031' .. state .. '\031' .. rank .. '\031' .. issuedAt ..
    '\031' .. user
end

return { encode = encode }
