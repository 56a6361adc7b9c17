import "./replay.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useResource } from "../../api/resource.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Failure, Loading } from "../../ui/states.tsx";
import type { StreamState } from "./play-stream.ts";
import type { Check } from "./use-check.ts";

const SHOWN_CHARACTERS = 600;

const tail = (text: string): string =>
  text.length > SHOWN_CHARACTERS ? text.slice(-SHOWN_CHARACTERS).replace(/^\S*/, "…") : text;

/** The answer as a guarded stream: what the model writes, beside what a reader gets. */
export function Replay({ check }: { check: Check }): VNode {
  const [state, setState] = useState<StreamState>();
  const { error, reload } = useResource(
    async (signal) => {
      const { playStream } = await import("./play-stream.ts");
      for await (const next of playStream(check, signal)) if (!signal.aborted) setState(next);
    },
    [check],
  );
  if (error) return <Failure title="The replay stopped." error={error} onRetry={reload} />;
  if (!state) return <Loading>Starting the stream</Loading>;

  const { written, decided, released, halt, isOver } = state;
  const open = written.slice(decided);
  const again = (
    <Button small onClick={reload}>
      Play again
    </Button>
  );
  return (
    <div class="stack replay">
      <div class="columns">
        <section aria-label="What the model writes">
          <h3>The model writes</h3>
          <p class="prose">
            {tail(written.slice(0, decided))}
            {halt ? (
              <>
                {/^\s*/.exec(open)}
                <del>{tail(halt.claim)}</del>
              </>
            ) : (
              <span class="replay-held">{tail(open)}</span>
            )}
          </p>
        </section>
        <section aria-label="What the reader sees">
          <h3>The reader sees</h3>
          <p class="prose">{tail(released)}</p>
        </section>
      </div>
      {!isOver && <p class="small muted">Each sentence is held until it has been checked.</p>}
      {isOver && halt && (
        <Notice tone="bad" title="Halted." action={again}>
          The struck sentence{" "}
          {halt.reason === "abstained" ? "could not be judged" : `scored ${halt.last_score.toFixed(2)}`} (
          <code>{halt.reason}</code>), and never reached the reader.
          {halt.evidence_chunks[0] && <> The source says: “{halt.evidence_chunks[0].text}”</>}
        </Notice>
      )}
      {isOver && !halt && (
        <Notice tone="good" title="Not halted." action={again}>
          {check.result.approved
            ? "Every sentence passed."
            : "A stream stops only for a sentence that is clearly wrong, since its false alarms add up."}
        </Notice>
      )}
    </div>
  );
}
