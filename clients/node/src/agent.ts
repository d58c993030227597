/** What a user's agent implements. */

import type { Seat__Output } from "./generated/marlwire/v1/Seat.js";
import type { Tensor } from "./tensor.js";

/** A tensor, a number per row, or a list of numbers per row. */
export type Values = Tensor | number[] | number[][];

/** A batch of observations to act on. The first axis of every tensor is the row. */
export interface Query {
  rows: number;
  /** The first of `leaves`, and in most games the only one. */
  observations: Tensor;
  /** One tensor per leaf of the observation space, depth first. */
  leaves: Tensor[];
  /** Legal actions, bool [rows, choices]; only for a masked seat. */
  mask?: Tensor;
  /** A recurrent agent's memory, [rows, memorySize]; zeros at the start of an episode. */
  memory?: Tensor;
  /** The source of all randomness in the answer. */
  seed: number;
  /** The next number in [0, 1) of a stream that follows from `seed`. */
  random(): number;
  /** Asks for the best action, with no exploration. */
  greedy: boolean;
  /** Asks for probabilities and values too. An agent is free not to give them. */
  details: boolean;
}

export interface Answer {
  actions: Values;
  /** [rows, choices], for discrete actions. */
  probabilities?: Values;
  /** [rows]: the expected return. */
  values?: Values;
  /** A recurrent agent's next memory. */
  memory?: Values;
}

/** Where an agent sits. Seats are messages of `game.proto`. */
export interface Setup {
  seats: Seat__Output[];
  index: number;
  seat: Seat__Output;
}

export interface Agent {
  name: string;
  version?: string;
  /** Whether one query always gets one answer; true by default. */
  honoursSeeds?: boolean;
  /** The width of its recurrent memory. */
  memorySize?: number;
  /** The only seat that it may fill. */
  seat?: string;
  /** Sees the game before a run starts. Throw to refuse it. */
  configure?(setup: Setup): void | Promise<void>;
  /** One action per row. Must not change the agent. */
  act(query: Query): Values | Answer | Promise<Values | Answer>;
}
