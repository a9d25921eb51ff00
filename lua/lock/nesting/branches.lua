-- A branch is a hold that is nested in a family from a later namespace. While it lasts, the family can add no key
-- here, as that would sort before the branch's. In the main hash, 'o<the root's secret>' is a family's branch record.
--
-- The later namespace is in another slot, so no script here sees the branch end. A caller that is refused looks
-- there, and has the record pruned: see lock/branch.go. The record is made before the hold is asked for, so until
-- 'expectedUntil' it stands even if no hold is found.
--
-- A branch can outlive its family, which may itself be the branch of one in an earlier namespace. So the record of
-- a family that has ended stays for a day as an expiring field, for that one to follow.

local codec = require 'lock.gen.branch_record'
local context = require 'core.store.context'
local hash = require 'core.store.hash'
local main = require('core.store.scope').main

local BEQUEST_LIFE = 24 * 3600 * 1000

-- Of the attempts of one request, a record keeps the first and the latest.
local MAX_SECRETS = 16

local branches = {}

-- Returns a live family's branch record, or nil.
function branches.find(root)
  local stored = hash.get(main, 'o' .. root)
  return stored and codec.decode(stored) or nil
end

-- Returns the branch record that a family left when it ended, or nil.
function branches.findBequest(root)
  return require('core.store.expiring').find('o' .. root, codec)
end

function branches.remove(root)
  hash.drop(main, 'o' .. root)
end

local function storeBequest(root, encoded)
  require('core.store.expiring').put('o' .. root, encoded, context.now + BEQUEST_LIFE)
end

function branches.bequeath(root)
  local stored = hash.get(main, 'o' .. root)
  if not stored then return end
  branches.remove(root)
  storeBequest(root, stored)
end

function branches.isExpected(branch)
  return branch.expectedUntil > context.now
end

-- The rest take the arguments of the steps branch and expect.
local function requestOf(args)
  if args.receipt == '' then return args.secret end
  return (require('core.idempotency.receipts').digests(args.receipt))
end

function branches.new(args)
  return { namespace = args.namespace, request = requestOf(args), secrets = {} }
end

-- A request that is sent again with its idempotency key is the same branch, and not a sibling of itself.
function branches.isFor(branch, args)
  return branch.namespace == args.namespace and branch.request == requestOf(args)
end

local function hasSecret(branch, secret)
  for _, known in ipairs(branch.secrets) do
    if known == secret then return true end
  end
  return false
end

-- Returns a record's text, with the attempt's secret and the time for which it is expected.
local function encodeWith(branch, args)
  if not hasSecret(branch, args.secret) then table.insert(branch.secrets, args.secret) end
  if #branch.secrets > MAX_SECRETS then table.remove(branch.secrets, 2) end
  branch.expectedUntil = context.now + args.within
  branch.stamp = context.micros
  return codec.encode(branch)
end

function branches.store(root, branch, args)
  hash.put(main, 'o' .. root, encodeWith(branch, args))
end

-- Is store for a family that has ended while the request was under way.
function branches.amendBequest(root, args)
  local branch = branches.findBequest(root)
  if branch and branches.isFor(branch, args) then storeBequest(root, encodeWith(branch, args)) end
end

return branches
