-- Code generated from internal/schema. DO NOT EDIT.
-- The waiter record: a request that waits in the lines of its campaigns.

local digits = require('core.store.text').digits
local flag = require('core.store.text').flag
local split = require('core.store.text').split

local function decode(text)
  local caller, channel, names, user, receipt, codes, gens, positions, ttl, deadline, takenOver, at =
    string.match(text, '^([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)\031([^\031]*)()')
  if not at then error('a waiter record is damaged') end
  local waves, purpose, subject, reserveFor, waitlist, byShopper =
    '', '', '', '', '', ''
  if at <= #text then
    waves, purpose, subject, reserveFor, waitlist, byShopper, at =
      string.match(text, '^\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)\031?([^\031]*)()', at)
  end
  if at <= #text then error('a waiter record is damaged') end
  local self = {
    caller = caller,
    channel = channel,
    names = names,
    user = user,
    receipt = receipt,
    codes = codes,
    gens = split(gens, '\030'),
    positions = split(positions, '\030'),
    ttl = ttl == '0' and 0 or ttl + 0,
    deadline = deadline == '0' and 0 or deadline + 0,
    takenOver = takenOver == '1',
    waves = split(waves, '\030'),
    purpose = purpose,
    subject = subject,
    reserveFor = reserveFor,
    waitlist = waitlist == '1',
    byShopper = byShopper == '1',
    changed = false,
  }
  return self
end

local function later(self)
  if not self.waves[1] and self.purpose == '' and self.subject == '' and self.reserveFor == '' and
    not self.waitlist and not self.byShopper then return '' end
  return '\031' .. table.concat(self.waves, '\030') .. '\031' .. self.purpose .. '\031' .. self.subject ..
    '\031' .. self.reserveFor .. '\031' .. flag(self.waitlist) .. '\031' .. flag(self.byShopper)
end

-- self is the record.
local function encode(self)
  return self.caller .. '\031' .. self.channel .. '\031' .. self.names .. '\031' .. self.user ..
    '\031' .. self.receipt .. '\031' .. self.codes .. '\031' .. table.concat(self.gens, '\030') ..
    '\031' .. table.concat(self.positions, '\030') .. '\031' .. (self.ttl == 0 and '0' or digits(self.ttl)) ..
    '\031' .. (self.deadline == 0 and '0' or digits(self.deadline)) ..
    '\031' .. flag(self.takenOver) .. later(self)
end

return { decode = decode, encode = encode, BLANK = '\031\031\031\031\031\031\031\0310\0310\031' }
