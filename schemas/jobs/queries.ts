// The query strings of the job routes.
import * as v from "valibot";
import { JobIdSchema, whole } from "./fields.ts";
import { JobKindSchema } from "./job.ts";
import { MOST_PAGE_RECORDS } from "./operations.ts";

export const wholeInQuery = (min: number, max?: number) =>
  v.pipe(v.string(), v.digits("must be a whole number"), v.transform(Number), whole(min, max));

/** `summary` leaves `config.event_data` out. */
const view = v.optional(v.picklist(["full", "summary"]), "full");

export const RecordQuerySchema = v.object({ view });

export const PurgeQuerySchema = v.object({ view, force: v.optional(v.picklist(["true", "false"]), "false") });

export const ListQuerySchema = v.object({
  view,
  kind: v.optional(JobKindSchema),
  cursor: v.optional(JobIdSchema),
  limit: v.optional(wholeInQuery(1, MOST_PAGE_RECORDS), "50"),
});

/** The id of the last event seen, from `Last-Event-ID` or `after`. */
export const EventIdSchema = v.optional(wholeInQuery(0), "0");
