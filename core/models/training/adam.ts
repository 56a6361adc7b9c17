import type { Tensor, Variable } from "@tensorflow/tfjs";
import type { Tfjs } from "../tfjs.ts";

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;
const MAX_NORM = 1;

/** Adam on one vector. tfjs's own optimisers neither clip the gradient nor let the rate change. */
export class Adam {
  readonly parameters: Variable;
  readonly #tf: Tfjs;
  readonly #mean: Variable;
  readonly #square: Variable;
  #steps = 0;

  constructor(tf: Tfjs, initial: Float32Array) {
    const variable = (values: Float32Array): Variable => tf.tidy(() => tf.variable(tf.tensor1d(values)));
    this.#tf = tf;
    this.parameters = variable(initial);
    this.#mean = variable(new Float32Array(initial.length));
    this.#square = variable(new Float32Array(initial.length));
  }

  /** Call it within `tf.tidy`. */
  step(gradient: Tensor, rate: number): void {
    const tf = this.#tf;
    const norm = tf.sqrt(tf.sum(tf.square(gradient)));
    const clipped = tf.mul(gradient, tf.div(MAX_NORM, tf.maximum(norm, MAX_NORM)));
    this.#mean.assign(tf.add(tf.mul(this.#mean, BETA_1), tf.mul(clipped, 1 - BETA_1)));
    this.#square.assign(tf.add(tf.mul(this.#square, BETA_2), tf.mul(tf.square(clipped), 1 - BETA_2)));
    this.#steps++;
    const unbiased = (rate * Math.sqrt(1 - BETA_2 ** this.#steps)) / (1 - BETA_1 ** this.#steps);
    const change = tf.div(tf.mul(this.#mean, unbiased), tf.add(tf.sqrt(this.#square), EPSILON));
    this.parameters.assign(tf.sub(this.parameters, change));
  }

  dispose(): void {
    this.#tf.dispose([this.parameters, this.#mean, this.#square]);
  }
}
