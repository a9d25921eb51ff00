// How fast each campaign issues. The rate comes from Redis's own count and clock, so it covers every server.

export const WINDOW_MS = 60000;
const LEAST_INTERVAL_MS = 500;

// A campaign that is deleted and created again starts afresh.
const identity = (campaign) => `${campaign.created_at} ${campaign.id}`;
const MOST_REMEMBERED = 20000;
const readings = new Map();

export function record(campaigns) {
  if (readings.size > MOST_REMEMBERED) readings.clear();
  for (const campaign of campaigns) {
    const at = Date.parse(campaign.as_of);
    const recent = (readings.get(identity(campaign)) ?? []).filter((each) => each.at >= at - WINDOW_MS);
    if (recent.length === 0 || at - recent.at(-1).at >= LEAST_INTERVAL_MS) recent.push({ at, issued: campaign.issued });
    readings.set(identity(campaign), recent);
  }
}

// Returns { at, rate } for each interval between the readings of the last minute, oldest first.
export function ratesOf(campaign) {
  const recent = readings.get(identity(campaign));
  return recent.slice(1).map(({ at, issued }, before) => ({
    at,
    rate: Math.max(issued - recent[before].issued, 0) * 1000 / (at - recent[before].at),
  }));
}

export const latestRate = (campaign) => ratesOf(campaign).at(-1)?.rate ?? 0;
export const isIssuing = (campaign) => campaign.issued > readings.get(identity(campaign))[0].issued;
