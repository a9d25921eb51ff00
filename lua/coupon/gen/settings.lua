-- Code generated from internal/schema. DO NOT EDIT.
-- A campaign's settings.

local all = {
  { name = 'name', field = 'displayName', inDetails = true, needsWaves = false },
  { name = 'metadata', field = 'metadata', inDetails = true, needsWaves = false },
  { name = 'paused', field = 'paused', inDetails = false, needsWaves = false },
  { name = 'per_user_limit', field = 'limit', inDetails = false, needsWaves = false },
  { name = 'opens_at', field = 'opensAt', inDetails = false, needsWaves = false },
  { name = 'closes_at', field = 'closesAt', inDetails = false, needsWaves = false },
  { name = 'expires_at', field = 'expiresAt', inDetails = false, needsWaves = false },
  { name = 'valid_for', field = 'validFor', inDetails = false, needsWaves = false },
  { name = 'reservation_ttl', field = 'reserveFor', inDetails = false, needsWaves = false },
  { name = 'carry_over', field = 'carryOver', inDetails = false, needsWaves = true },
  { name = 'public', field = 'public', inDetails = false, needsWaves = false },
  { name = 'owner_visible', field = 'ownerVisible', inDetails = false, needsWaves = false },
  { name = 'per_user_wave_limit', field = 'waveLimit', inDetails = false, needsWaves = true },
}

return { all = all }
