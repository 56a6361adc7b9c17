import type { VNode } from "preact";
import type { JobStatus } from "../../../../../schemas/jobs/job.ts";
import { Badge } from "../../../ui/badge.tsx";
import { STATUSES } from "./run.ts";

export function StatusBadge({ status }: { status: JobStatus }): VNode {
  const { word, tone, icon } = STATUSES[status];
  return (
    <Badge tone={tone} icon={icon}>
      {word}
    </Badge>
  );
}
