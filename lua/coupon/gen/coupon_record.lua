-- Code generated from internal/schema. DO NOT EDIT.
-- The coupon record: a coupon, or an unissued code of a pool.

local function decode(text)
  local gen, spelling, previous, receipt, state, rank, issuedAt, user, order, changedAt, returned, undone, at =
    string.match(text, '^([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()')
  if not at then error('a coupon record is damaged') end
  local wave, validSeconds =
    '', ''
  if at <= #text then
    wave, validSeconds, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a coupon record is damaged') end
  local self = {
    gen = gen,
    spelling = spelling,
    previous = previous,
    receipt = receipt,
    state = state,
    rank = rank,
    issuedAt = issuedAt,
    user = user,
    order = order,
    changedAt = changedAt,
    returned = returned,
    undone = undone,
    wave = wave,
    validSeconds = validSeconds,
    changed = false,
  }
  return self
end

local function later(self)
  if self.wave == '' and self.validSeconds == '' then return '' end
  return '\031' .. self.wave .. '\031' .. self.validSeconds
end

-- self is the record.
local function encode(self)
  return self.gen .. '\031' .. self.spelling .. '\031' .. self.previous .. '\031' .. self.receipt ..
    '\031' .. self.state .. '\031' .. self.rank .. '\031' .. self.issuedAt .. '\031' .. self.user ..
    '\031' .. self.order .. '\031' .. self.changedAt .. '\031' .. self.returned ..
    '\031' .. self.undone .. later(self)
end

local function unissued(gen, spelling, state, rank)
  return gen .. '\031' .. spelling .. '\031\031\031' .. state .. '\031' .. rank
end

local function granted(gen, spelling, previous, receipt, state, rank, issuedAt, user)
  return gen .. '\031' .. spelling .. '\031' .. previous .. '\031' .. receipt .. '\031' .. state ..
    '\031' .. rank .. '\031' .. issuedAt .. '\031' .. user
end

local function withTerms(gen, spelling, previous, receipt, state, rank, issuedAt, user, wave, validSeconds)
  return gen .. '\031' .. spelling .. '\031' .. previous .. '\031' .. receipt .. '\031' .. state ..
    '\031' .. rank .. '\031' .. issuedAt .. '\031' .. user .. '\031\031\031\031\031' .. wave ..
    '\031' .. validSeconds
end

return { decode = decode, encode = encode, unissued = unissued, granted = granted, withTerms = withTerms,
  BLANK = '\031\031\031\031\031\031\031\031\031\031\031' }
