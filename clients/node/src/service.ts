/** An `Agent` behind the wire contract. It only acts, so its one version is 0. */

import { status } from "@grpc/grpc-js";

import type { Agent, Answer, Query, Values } from "./agent.js";
import { Refusal } from "./errors.js";
import type { ActRequest__Output } from "./generated/marlwire/v1/ActRequest.js";
import type { ActResponse } from "./generated/marlwire/v1/ActResponse.js";
import type { ConfigureRequest__Output } from "./generated/marlwire/v1/ConfigureRequest.js";
import type { DescribeResponse } from "./generated/marlwire/v1/DescribeResponse.js";
import type { Stamp__Output } from "./generated/marlwire/v1/Stamp.js";
import { type DType, decode, encode, Tensor } from "./tensor.js";

const MAX_ROWS = 2 ** 20;

export class Service {
  private stamp: Stamp__Output | null = null;

  constructor(private readonly agent: Agent) {}

  describe(): DescribeResponse {
    const { name, version = "0", honoursSeeds = true, memorySize, seat, configure } = this.agent;
    const abilities = configure ? (["ABILITY_CONFIGURE"] as const) : [];
    return { description: { name, version, honoursSeeds, memorySize, seat, abilities: [...abilities] } };
  }

  async configure({ stamp, seats, index, version }: ConfigureRequest__Output): Promise<DescribeResponse> {
    if (index >= seats.length) throw new Refusal(`there is no seat ${index} among ${seats.length}`);
    if (version) throw new Refusal(`an agent that only acts has no version ${version}`);
    if (stamp && stamp.runId === this.stamp?.runId) {
      if (stamp.incarnation < this.stamp.incarnation) {
        throw new Refusal("this call is from before a rollback", status.FAILED_PRECONDITION);
      }
      if (stamp.requestId !== "0" && stamp.requestId === this.stamp.requestId) return this.describe();
    }
    try {
      await this.agent.configure?.({ seats, index, seat: seats[index] });
    } catch (error) {
      throw new Refusal(error instanceof Error ? error.message : String(error));
    }
    this.stamp = stamp;
    return this.describe();
  }

  async act(request: ActRequest__Output): Promise<ActResponse> {
    const unknown = request.versions.find((version) => version !== 0);
    if (unknown) throw new Refusal(`there is no policy version ${unknown}`, status.NOT_FOUND);
    const given = await this.agent.act(query(request, this.agent.memorySize ?? 0));
    const answer: Answer = given instanceof Tensor || Array.isArray(given) ? { actions: given } : given;
    return {
      // The caller casts actions to the type of its space.
      actions: message(answer.actions, "float64"),
      probabilities: message(answer.probabilities, "float32"),
      values: message(answer.values, "float32"),
      memory: message(answer.memory, "float32"),
    };
  }
}

function query(request: ActRequest__Output, memorySize: number): Query {
  const { view, versions, seed, greedy, details } = request;
  if (!view?.leaves.length) throw new Refusal("a view has no observations");
  const leaves = view.leaves.map(decode);
  const mask = view.mask ? decode(view.mask) : undefined;
  const memory = memorySize && request.memory ? decode(request.memory) : undefined;
  const rows = leaves[0].shape[0];
  if (!(rows >= 1 && rows <= MAX_ROWS) || [...leaves, mask].some((t) => t && t.shape[0] !== rows)) {
    throw new Refusal(`expected tensors with the same number of rows, from 1 to ${MAX_ROWS}`);
  }
  if (versions.length > 1 && versions.length !== rows) {
    throw new Refusal(`expected ${rows} versions, or one for all rows, not ${versions.length}`);
  }
  if (memorySize && `${memory?.shape}` !== `${rows},${memorySize}`) {
    throw new Refusal(`expected a memory of shape [${rows},${memorySize}]`);
  }
  return { rows, observations: leaves[0], leaves, mask, memory, seed, random: stream(seed), greedy, details };
}

/** A Weyl sequence through MurmurHash3's finalizer. */
function stream(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

function message(values: Values | undefined, dtype: DType) {
  if (values === undefined) return undefined;
  if (values instanceof Tensor) return encode(values);
  const widths = new Set(values.map((row) => (Array.isArray(row) ? row.length : undefined)));
  if (widths.size > 1) throw new Error("the rows of an answer have unlike lengths");
  const [width] = widths;
  const shape = width === undefined ? [values.length] : [values.length, width];
  return encode(Tensor.of(dtype, shape, values.flat()));
}
