/** Plays `spread3`: shares out the landmarks so that the team travels least, and heads for its own. */

import { parseArgs } from "node:util";

import { type Agent, serve } from "marlwire";

const SHARES = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/** An observation is its velocity, its position, then the way to three landmarks and two partners. */
function move(seen: number[]): number {
  const [velocity, , ...ways] = [0, 2, 4, 6, 8, 10, 12].map((i) => seen.slice(i, i + 2));
  const team = [[0, 0], ...ways.slice(3)];
  const costs = SHARES.map((share) =>
    team.reduce((sum, [x, y], i) => sum + Math.hypot(ways[share[i]][0] - x, ways[share[i]][1] - y), 0),
  );
  const landmark = ways[SHARES[costs.indexOf(Math.min(...costs))][0]];
  const [x, y] = landmark.map((way, axis) => way - 0.4 * velocity[axis]);
  const gains = [0.05, -x, x, -y, y]; // wait, left, right, down, up
  return gains.indexOf(Math.max(...gains));
}

const agent: Agent = {
  name: "share-out",
  configure({ seat }) {
    if (`${seat.observationSpace?.box?.shape}` !== "18" || seat.actionSpace?.discrete?.count !== 5) {
      throw new Error("it plays spread3, with 18 numbers to see and 5 actions");
    }
  },
  act: (query) => query.observations.rows().map(move),
};

try {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "50051" },
      host: { type: "string" },
      insecure: { type: "boolean" },
    },
  });
  await serve(agent, { ...values, port: Number(values.port) });
} catch (error) {
  console.error((error as Error).message);
  process.exit(2);
}
