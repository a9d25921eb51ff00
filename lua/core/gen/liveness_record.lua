-- Code generated from internal/schema. DO NOT EDIT.
-- The liveness record: what a scope knows of its processes as a whole.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag

local function decode(text)
  local heardAt, awaitedProcesses, activeProcesses, silentFrom, graceFrom, graceUntil, outageConfirmed,
    hadGrace, scanCursor, scanAgain, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a liveness record is damaged') end
  if at <= #text then error('a liveness record is damaged') end
  local self = {
    heardAt = heardAt == '0' and 0 or heardAt + 0,
    awaitedProcesses = awaitedProcesses == '0' and 0 or awaitedProcesses + 0,
    activeProcesses = activeProcesses == '0' and 0 or activeProcesses + 0,
    silentFrom = silentFrom == '0' and 0 or silentFrom + 0,
    graceFrom = graceFrom == '0' and 0 or graceFrom + 0,
    graceUntil = graceUntil == '0' and 0 or graceUntil + 0,
    outageConfirmed = outageConfirmed == '1',
    hadGrace = hadGrace == '1',
    scanCursor = scanCursor,
    scanAgain = scanAgain == '1',
    changed = false,
  }
  return self
end

-- self is the record.
local function encode(self)
  return (self.heardAt == 0 and '0' or digits(self.heardAt)) ..
    '\031' .. (self.awaitedProcesses == 0 and '0' or digits(self.awaitedProcesses)) ..
    '\031' .. (self.activeProcesses == 0 and '0' or digits(self.activeProcesses)) ..
    '\031' .. (self.silentFrom == 0 and '0' or digits(self.silentFrom)) ..
    '\031' .. (self.graceFrom == 0 and '0' or digits(self.graceFrom)) ..
    '\031' .. (self.graceUntil == 0 and '0' or digits(self.graceUntil)) ..
    '\031' .. flag(self.outageConfirmed) .. '\031' .. flag(self.hadGrace) .. '\031' .. self.scanCursor ..
    '\031' .. flag(self.scanAgain)
end

return { decode = decode, encode = encode, BLANK = '0\0310\0310\0310\0310\0310\031\031\031\031' }
