package redisenv

var KeyInEachSlot = keyInEachSlot
