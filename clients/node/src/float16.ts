/** IEEE 754 half precision, which Node 20 has no array for. */

const INFINITY = 0x7c00;

export function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** The bits of the nearest half; a tie goes to the even one. */
export function toHalf(value: number): number {
  if (Number.isNaN(value)) return INFINITY | 0x200;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.min(Math.abs(value), 2 ** 16);
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  const steps = size * 2 ** (10 - exponent);
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return sign | (((exponent + 14) << 10) + rounded);
}
