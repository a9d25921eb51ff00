-- Code generated from internal/schema. DO NOT EDIT.
-- The reservation view: a reservation.

-- self is the reservation.
local function encode(self, state, deadline, position, cause, waves)
  return self.id .. '\031' .. state .. '\031' .. self.user .. '\031' .. self.names .. '\031' .. self.createdAt ..
    '\031' .. deadline .. '\031' .. position .. '\031' .. cause .. '\031' .. waves
end

return { encode = encode }
