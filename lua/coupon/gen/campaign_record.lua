-- Code generated from internal/schema. DO NOT EDIT.
-- The campaign record: a campaign's settings and counts.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local gen, spec, token, owner, pool, public, paused, limit, widestLimit, opensAt, closesAt, expiresAt,
    createdAt, firstEvent, stock, issued, restocked, redeemed, revoked, pending, heldUntil, refusedSoldOut,
    refusedLimitReached, refusedNotOpen, refusedPaused, refusedClosed, refusedBusy, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a campaign record is damaged') end
  local hasDetails, ownerVisible, validFor, waveCount, carryOver, waveLimit, widestWaveLimit, reserveFor,
    reserved, waitlisted, waveCursor, slots, lapsesAt, freesAt, timerAt, lapsesBy =
    '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', ''
  if at <= #text then
    hasDetails, ownerVisible, validFor, waveCount, carryOver, waveLimit, widestWaveLimit, reserveFor, reserved,
      waitlisted, waveCursor, slots, lapsesAt, freesAt, timerAt, lapsesBy, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a campaign record is damaged') end
  local self = {
    gen = gen,
    spec = spec,
    token = token,
    owner = owner,
    pool = pool == '1',
    public = public == '1',
    paused = paused == '1',
    limit = limit == '0' and 0 or limit + 0,
    widestLimit = widestLimit == '0' and 0 or widestLimit + 0,
    opensAt = opensAt == '0' and 0 or opensAt + 0,
    closesAt = closesAt == '0' and 0 or closesAt + 0,
    expiresAt = expiresAt == '0' and 0 or expiresAt + 0,
    createdAt = createdAt,
    firstEvent = firstEvent,
    stock = stock == '0' and 0 or stock + 0,
    issued = issued == '0' and 0 or issued + 0,
    restocked = restocked == '0' and 0 or restocked + 0,
    redeemed = redeemed == '0' and 0 or redeemed + 0,
    revoked = revoked == '0' and 0 or revoked + 0,
    pending = pending == '0' and 0 or pending + 0,
    heldUntil = heldUntil == '0' and 0 or heldUntil + 0,
    refusedSoldOut = refusedSoldOut == '0' and 0 or refusedSoldOut + 0,
    refusedLimitReached = refusedLimitReached == '0' and 0 or refusedLimitReached + 0,
    refusedNotOpen = refusedNotOpen == '0' and 0 or refusedNotOpen + 0,
    refusedPaused = refusedPaused == '0' and 0 or refusedPaused + 0,
    refusedClosed = refusedClosed == '0' and 0 or refusedClosed + 0,
    refusedBusy = refusedBusy == '0' and 0 or refusedBusy + 0,
    hasDetails = hasDetails == '1',
    ownerVisible = ownerVisible == '1',
    validFor = validFor == '' and 0 or validFor + 0,
    waveCount = waveCount == '' and 0 or waveCount + 0,
    carryOver = carryOver == '1',
    waveLimit = waveLimit == '' and 0 or waveLimit + 0,
    widestWaveLimit = widestWaveLimit == '' and 0 or widestWaveLimit + 0,
    reserveFor = reserveFor == '' and 0 or reserveFor + 0,
    reserved = reserved == '' and 0 or reserved + 0,
    waitlisted = waitlisted == '' and 0 or waitlisted + 0,
    waveCursor = waveCursor == '' and 0 or waveCursor + 0,
    slots = slots == '' and 0 or slots + 0,
    lapsesAt = lapsesAt == '' and 0 or lapsesAt + 0,
    freesAt = freesAt == '' and 0 or freesAt + 0,
    timerAt = timerAt == '' and 0 or timerAt + 0,
    lapsesBy = lapsesBy == '' and 0 or lapsesBy + 0,
    changed = false,
  }
  return self
end

local function later(self)
  if not self.hasDetails and not self.ownerVisible and self.validFor == 0 and self.waveCount == 0 and
    not self.carryOver and self.waveLimit == 0 and self.widestWaveLimit == 0 and self.reserveFor == 0 and
    self.reserved == 0 and self.waitlisted == 0 and self.waveCursor == 0 and self.slots == 0 and
    self.lapsesAt == 0 and self.freesAt == 0 and self.timerAt == 0 and self.lapsesBy == 0 then return '' end
  return '\031' .. flag(self.hasDetails) .. '\031' .. flag(self.ownerVisible) ..
    '\031' .. (self.validFor == 0 and '0' or digits(self.validFor)) ..
    '\031' .. (self.waveCount == 0 and '0' or digits(self.waveCount)) .. '\031' .. flag(self.carryOver) ..
    '\031' .. (self.waveLimit == 0 and '0' or digits(self.waveLimit)) ..
    '\031' .. (self.widestWaveLimit == 0 and '0' or digits(self.widestWaveLimit)) ..
    '\031' .. (self.reserveFor == 0 and '0' or digits(self.reserveFor)) ..
    '\031' .. (self.reserved == 0 and '0' or digits(self.reserved)) ..
    '\031' .. (self.waitlisted == 0 and '0' or digits(self.waitlisted)) ..
    '\031' .. (self.waveCursor == 0 and '0' or digits(self.waveCursor)) ..
    '\031' .. (self.slots == 0 and '0' or digits(self.slots)) ..
    '\031' .. (self.lapsesAt == 0 and '0' or digits(self.lapsesAt)) ..
    '\031' .. (self.freesAt == 0 and '0' or digits(self.freesAt)) ..
    '\031' .. (self.timerAt == 0 and '0' or digits(self.timerAt)) ..
    '\031' .. (self.lapsesBy == 0 and '0' or digits(self.lapsesBy))
end

-- self is the record.
local function encode(self)
  return self.gen .. '\031' .. self.spec .. '\031' .. self.token .. '\031' .. self.owner ..
    '\031' .. flag(self.pool) .. '\031' .. flag(self.public) .. '\031' .. flag(self.paused) ..
    '\031' .. (self.limit == 0 and '0' or digits(self.limit)) ..
    '\031' .. (self.widestLimit == 0 and '0' or digits(self.widestLimit)) ..
    '\031' .. (self.opensAt == 0 and '0' or digits(self.opensAt)) ..
    '\031' .. (self.closesAt == 0 and '0' or digits(self.closesAt)) ..
    '\031' .. (self.expiresAt == 0 and '0' or digits(self.expiresAt)) .. '\031' .. self.createdAt ..
    '\031' .. self.firstEvent .. '\031' .. (self.stock == 0 and '0' or digits(self.stock)) ..
    '\031' .. (self.issued == 0 and '0' or digits(self.issued)) ..
    '\031' .. (self.restocked == 0 and '0' or digits(self.restocked)) ..
    '\031' .. (self.redeemed == 0 and '0' or digits(self.redeemed)) ..
    '\031' .. (self.revoked == 0 and '0' or digits(self.revoked)) ..
    '\031' .. (self.pending == 0 and '0' or digits(self.pending)) ..
    '\031' .. (self.heldUntil == 0 and '0' or digits(self.heldUntil)) ..
    '\031' .. (self.refusedSoldOut == 0 and '0' or digits(self.refusedSoldOut)) ..
    '\031' .. (self.refusedLimitReached == 0 and '0' or digits(self.refusedLimitReached)) ..
    '\031' .. (self.refusedNotOpen == 0 and '0' or digits(self.refusedNotOpen)) ..
    '\031' .. (self.refusedPaused == 0 and '0' or digits(self.refusedPaused)) ..
    '\031' .. (self.refusedClosed == 0 and '0' or digits(self.refusedClosed)) ..
    '\031' .. (self.refusedBusy == 0 and '0' or digits(self.refusedBusy)) .. later(self)
end

return { decode = decode, encode = encode,
  BLANK = '\031\031\031\031\031\031\0310\0310\0310\0310\0310\031\031\0310\0310\0310\0310\0310\0310\0310\0310\0310\0310\0310\0310\0310' }
