/** The form of an RFC 3339 date-time. `isDateTime` also checks the calendar and the clock. */
export const DATE_TIME_FORM =
  /^(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:[Zz]|([+-])(\d\d):(\d\d))$/;

const MINUTES_A_DAY = 24 * 60;

/** Whether `text` is an RFC 3339 date-time. valibot's `isoTimestamp` would accept 31 February. */
export function isDateTime(text: string): boolean {
  const match = DATE_TIME_FORM.exec(text);
  if (!match) return false;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map(Number);
  const [zoneHour, zoneMinute] = [Number(match[8] ?? 0), Number(match[9] ?? 0)];
  if (day < 1 || day > daysIn(year, month)) return false;
  if (hour > 23 || minute > 59 || zoneHour > 23 || zoneMinute > 59) return false;
  if (second < 60) return true;
  // A leap second ends the last minute of a day in UTC.
  const zone = (match[7] === "-" ? -1 : 1) * (zoneHour * 60 + zoneMinute);
  return second === 60 && (hour * 60 + minute - zone + 1) % MINUTES_A_DAY === 0;
}

function daysIn(year: number, month: number): number {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
}
