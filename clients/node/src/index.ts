/** What users import. */

export type { Agent, Answer, Query, Setup, Values } from "./agent.js";
export { serve, type ServeOptions } from "./serve.js";
export { type DType, Tensor } from "./tensor.js";
