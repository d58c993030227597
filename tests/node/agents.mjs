// Agents that use what the example does not: `node agents.mjs NAME`.

import { serve, Tensor } from "../../clients/node/dist/src/index.js";

const agents = {
  // Recurrent, and uniform over the legal actions.
  wanderer: {
    memorySize: 1,
    act({ mask, memory, random }) {
      const legal = mask.rows();
      const draws = legal.map((row) => row.map((allowed) => allowed * (1 + random())));
      return {
        actions: draws.map((row) => row.indexOf(Math.max(...row))),
        probabilities: legal.map((row) => row.map((allowed) => allowed / row.reduce((a, b) => a + b))),
        memory: memory.rows().map(([steps]) => [steps + 1]),
      };
    },
  },
  // Gives back what it is shown: rebuilt from its elements, as doubles, and rounded to halves.
  mirror: {
    act({ observations: seen, details }) {
      if (!details) return [seen.data.length];
      return {
        actions: Tensor.of(seen.dtype, seen.shape, seen.data),
        values: Tensor.of("float64", seen.shape, seen.rows().flat()),
        memory: Tensor.of("float16", seen.shape, seen.data),
      };
    },
  },
};

await serve({ name: process.argv[2], ...agents[process.argv[2]] });
