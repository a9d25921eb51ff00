-- Code generated from internal/schema. DO NOT EDIT.
-- The brief view: a new coupon, less what its request says.

local function encode(rank, issuedAt, code, expiresAt, wave)
  return 'brief\029' .. rank .. '\031' .. issuedAt .. '\031' .. code .. '\031' .. expiresAt .. '\031' .. wave
end

return { encode = encode }
