// Numbers, times and names as people read them.

const numbers = new Intl.NumberFormat([], { maximumFractionDigits: 0 });
const times = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'medium' });
const minutes = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'short' });

export const count = (number) => numbers.format(number ?? 0);
export const words = (code) => code.replaceAll('_', ' ');
export const yesOrNo = (flag) => (flag ? 'yes' : 'no');

// These give undefined for a time or a value that is not set.
export const time = (text) => text && times.format(new Date(text));
export const minute = (text) => text && minutes.format(new Date(text));
export const json = (value) => (value === undefined ? undefined : JSON.stringify(value));

const SECONDS_IN = { d: 86400, h: 3600, m: 60, s: 1 };

// Turns the server's "73h0m5.2s" into "3d 1h 5s".
export function duration(text) {
  if (!text) return undefined;
  let seconds = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)(h|m(?!s)|s)/g)) seconds += amount * SECONDS_IN[unit];
  const parts = [];
  for (const [unit, size] of Object.entries(SECONDS_IN)) {
    if (seconds >= size) parts.push(`${Math.floor(seconds / size)}${unit}`);
    seconds %= size;
  }
  return parts.join(' ') || 'under 1s';
}
