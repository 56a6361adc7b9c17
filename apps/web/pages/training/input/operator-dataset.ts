import { TercetError } from "../../../../../core/common/errors.ts";
import type { DatasetDescription } from "../../../../../schemas/jobs/monitor.ts";
import { api } from "../../../api/client.ts";
import { type Resource, useResource } from "../../../api/resource.ts";

/** Its data is null on a server that was given no dataset. */
export type OperatorDataset = Resource<DatasetDescription | null>;

export function useOperatorDataset(): OperatorDataset {
  return useResource(
    (signal) =>
      api<DatasetDescription>("/api/training/dataset", { signal }).catch((error) =>
        error instanceof TercetError && error.code === "no_dataset_root" ? null : Promise.reject(error),
      ),
    [],
  );
}
