export type Tfjs = typeof import("@tensorflow/tfjs");

/**
 * Loads TensorFlow.js on first use, so that nothing else pays for it. It computes on whichever of its own
 * backends the host has chosen, and by default on the best that it finds.
 */
export async function loadTfjs(): Promise<Tfjs> {
  const tf = await import("@tensorflow/tfjs");
  // Otherwise tfjs 4.22 prints an advertisement for its native binding wherever it finds `process`.
  tf.env().set("PROD", true);
  await tf.ready();
  return tf;
}
