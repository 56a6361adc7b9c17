// IEEE half precision by hand, since Node 20 has no Float16Array.

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);
let widened: Float32Array | undefined;

/** The value of one half-precision number, from its 16 bits. */
export function widenHalf(half: number): number {
  const exponent = (half >> 10) & 0x1f;
  const fraction = half & 0x3ff;
  const sign = half & 0x8000 ? -1 : 1;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (1024 + fraction) * 2 ** (exponent - 25);
}

/** Widens half-precision bits. */
export function fromFloat16(halves: Uint16Array): Float32Array {
  widened ??= Float32Array.from({ length: 0x10000 }, (_, half) => widenHalf(half));
  const values = new Float32Array(halves.length);
  for (let i = 0; i < halves.length; i++) values[i] = widened[halves[i]!]!;
  return values;
}

/** Rounds to the nearest half-precision bits, ties to even. */
export function toFloat16(values: Float32Array): Uint16Array {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) {
    float[0] = values[i]!;
    const sign = (floatBits[0]! >>> 16) & 0x8000;
    const magnitude = floatBits[0]! & 0x7fffffff;
    if (magnitude >= 0x47800000) {
      halves[i] = sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
    } else if (magnitude < 0x38800000) {
      // Adding 0.5 leaves a subnormal's bits at the bottom of the sum, rounded by the processor.
      float[0] = Math.abs(float[0]) + 0.5;
      halves[i] = sign | (floatBits[0]! - 0x3f000000);
    } else {
      halves[i] = sign | ((magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13);
    }
  }
  return halves;
}
