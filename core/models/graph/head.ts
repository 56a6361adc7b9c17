import { labelsOf } from "../checkpoint/architecture.ts";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import type { Graph, Value } from "./graph.ts";
import { activation, floatDense } from "./layers.ts";

/** The two dense layers that turn the first token's last state into logits, and the activation between them. */
export function headOf({ architecture }: Checkpoint): {
  pooler: string;
  activation: string;
  classifier: string;
} {
  const { family, pooler_hidden_act } = architecture;
  if (family === "roberta")
    return { pooler: "classifier.dense", activation: "tanh", classifier: "classifier.out_proj" };
  const activation = family === "deberta" ? pooler_hidden_act : "tanh";
  return { pooler: "pooler.dense", activation, classifier: "classifier" };
}

/** Whether the model classifies whole inputs, as opposed to tagging tokens or only encoding them. */
export function isClassifier(checkpoint: Checkpoint): boolean {
  const { pooler, classifier } = headOf(checkpoint);
  const tagsTokens = checkpoint.architecture.architectures?.some((name) =>
    name.endsWith("ForTokenClassification"),
  );
  return !tagsTokens && checkpoint.has(`${pooler}.weight`) && checkpoint.has(`${classifier}.weight`);
}

/** The logits of `state`, `[batch, width]`. The head is too small to gain from int8. */
export function classificationHead(graph: Graph, checkpoint: Checkpoint, state: Value): Value {
  const head = headOf(checkpoint);
  const width = checkpoint.architecture.hidden_size;
  const pooled = activation(
    graph,
    floatDense(graph, state, checkpoint.linear(head.pooler, width, width)),
    head.activation,
  );
  return floatDense(
    graph,
    pooled,
    checkpoint.linear(head.classifier, width, labelsOf(checkpoint.architecture).length),
  );
}
