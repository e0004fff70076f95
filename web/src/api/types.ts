/** Short names for the types that `make api-types` generates from the server's OpenAPI. */

import type { components, paths } from "./schema";

type Schemas = components["schemas"];

export type Answer = Schemas["Answer"];
export type Citation = Schemas["Citation"];
export type Completion = Schemas["Completion"];
export type Document = Schemas["Document"];
export type Figure = Schemas["Figure"];
export type Pin = Schemas["Pin"];
export type Predictor = Schemas["PredictorReport"];
export type Report = Schemas["Report"];
export type Schema = Schemas["Schema"];
export type Session = Schemas["Session"];
export type Table = Schemas["Table"];
export type TableSchema = Schemas["TableSchema"];
export type Thread = Schemas["Thread"];
export type ThreadSummary = Schemas["ThreadSummary"];

export type Cell = Table["rows"][number][number];
export type Tool = Schemas["PlannedStep"]["tool"];
export type Verdict = Schemas["Feedback"]["verdict"];
export type Event =
  paths["/api/answers/{answer_id}/trace"]["get"]["responses"][200]["content"]["application/json"][number];
