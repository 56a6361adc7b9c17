/** A tensor as plain data, which can cross to another thread. */
export interface Tensor {
  readonly data: Float32Array | Int32Array | BigInt64Array;
  readonly shape: readonly number[];
}

export type NamedTensors = Readonly<Record<string, Tensor>>;

/** A loaded ONNX graph, on any runtime. */
export interface Session {
  /** The element type of each input, by name. */
  readonly inputs: Readonly<Record<string, string>>;
  /** Runs the graph. Calls may overlap. */
  run(feeds: NamedTensors): Promise<NamedTensors>;
  release(): Promise<void>;
}
