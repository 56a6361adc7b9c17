import { add, addTo, mul } from "./lanes";

export function fillRows(output: usize, rows: usize, row: usize, width: usize): void {
  for (let into = output, end = output + rows * width; into < end; into += width) {
    for (let at: usize = 0; at < width; at += 16) v128.store(into + at, v128.load(row + at));
  }
}

export function addColumnSums(sums: usize, matrix: usize, rows: usize, width: usize): void {
  const end = matrix + rows * width;
  let row = matrix;
  for (; row + 4 * width <= end; row += 4 * width) {
    for (let at: usize = 0; at < width; at += 16) {
      const from = row + at;
      const upper = add(v128.load(from), v128.load(from + width));
      addTo(sums + at, add(upper, add(v128.load(from + 2 * width), v128.load(from + 3 * width))));
    }
  }
  for (; row < end; row += width) {
    for (let at: usize = 0; at < width; at += 16) addTo(sums + at, v128.load(row + at));
  }
}

/** Lays a matrix's transpose out for `multiply`: in panels of eight of its rows, column by column. */
export function packTransposed(packed: usize, matrix: usize, rows: usize, width: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const lane = packed + (row & ~7) * width + ((row & 7) << 2);
    const from = matrix + row * width;
    for (let at: usize = 0; at < width; at += 4) store<f32>(lane + (at << 3), load<f32>(from + at));
  }
}

/**
 * `output` (rows by width) = `left` (rows by depth) x a packed matrix, added to what it holds if `isAdding`.
 * Four rows by eight columns stay in registers. A last, short block repeats its final row.
 */
export function multiply(
  output: usize,
  outputStride: usize,
  left: usize,
  leftStride: usize,
  packed: usize,
  rows: usize,
  depth: usize,
  width: usize,
  isAdding: bool,
): void {
  for (let row: usize = 0; row < rows; row += 4) {
    const row1 = min(row + 1, rows - 1);
    const row2 = min(row + 2, rows - 1);
    const row3 = min(row + 3, rows - 1);
    const left0 = left + row * leftStride;
    const left1 = left + row1 * leftStride;
    const left2 = left + row2 * leftStride;
    const left3 = left + row3 * leftStride;
    let panel = packed;
    for (let column: usize = 0; column < width; column += 32) {
      let a0 = f32x4.splat(0);
      let b0 = a0;
      let a1 = a0;
      let b1 = a0;
      let a2 = a0;
      let b2 = a0;
      let a3 = a0;
      let b3 = a0;
      for (let at: usize = 0; at < depth; at += 4, panel += 32) {
        const a = v128.load(panel);
        const b = v128.load(panel, 16);
        let value = v128.load32_splat(left0 + at);
        a0 = add(a0, mul(value, a));
        b0 = add(b0, mul(value, b));
        value = v128.load32_splat(left1 + at);
        a1 = add(a1, mul(value, a));
        b1 = add(b1, mul(value, b));
        value = v128.load32_splat(left2 + at);
        a2 = add(a2, mul(value, a));
        b2 = add(b2, mul(value, b));
        value = v128.load32_splat(left3 + at);
        a3 = add(a3, mul(value, a));
        b3 = add(b3, mul(value, b));
      }
      const isWhole = column + 32 <= width;
      const into = output + column;
      put(into + row * outputStride, a0, b0, isWhole, isAdding);
      if (row1 > row) put(into + row1 * outputStride, a1, b1, isWhole, isAdding);
      if (row2 > row1) put(into + row2 * outputStride, a2, b2, isWhole, isAdding);
      if (row3 > row2) put(into + row3 * outputStride, a3, b3, isWhole, isAdding);
    }
  }
}

// @inline
function put(into: usize, first: v128, second: v128, isWhole: bool, isAdding: bool): void {
  v128.store(into, isAdding ? add(v128.load(into), first) : first);
  if (isWhole) v128.store(into, isAdding ? add(v128.load(into, 16), second) : second, 16);
}
