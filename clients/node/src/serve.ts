/** An agent as a running gRPC server. */

import { BlockList, isIP } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { Agent } from "./agent.js";
import { Refusal } from "./errors.js";
import type { AgentServiceHandlers } from "./generated/marlwire/v1/AgentService.js";
import { Service } from "./service.js";

const MAX_MESSAGE_BYTES = 2 ** 30;
const MAX_DETAILS = 1000;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export interface ServeOptions {
  /** 0, the default, takes a free one. */
  port?: number;
  /** The IP address to listen on; loopback by default. */
  host?: string;
  /** Allows plaintext beyond loopback. */
  insecure?: boolean;
}

/** Prints the address, then answers until SIGINT or SIGTERM. */
export async function serve(agent: Agent, options: ServeOptions = {}): Promise<grpc.Server> {
  const { port = 0, insecure = false } = options;
  const host = listenable(options.host ?? "127.0.0.1", insecure);
  if (!Number.isInteger(port) || port < 0 || port >= 2 ** 16) {
    throw new Error(`a port is between 0 and 65535, not ${port}`);
  }
  // These options are those of `npm run types`.
  const contract = loadSync("marlwire/v1/agent.proto", {
    includeDirs: [fileURLToPath(new URL("../protos", import.meta.url))],
    longs: String,
    enums: String,
    defaults: true,
    oneofs: true,
  });
  const service = new Service(agent);
  const server = new grpc.Server({
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
  });
  server.addService(contract["marlwire.v1.AgentService"] as grpc.ServiceDefinition, {
    Describe: unary(() => service.describe()),
    Configure: unary((request) => service.configure(request)),
    Act: unary((request) => service.act(request)),
  } satisfies Partial<AgentServiceHandlers>);
  const bind = promisify(server.bindAsync.bind(server));
  const bound = await bind(`${host}:${port}`, grpc.ServerCredentials.createInsecure()).catch(() => {
    throw new Error(`cannot listen on ${host}:${port}: the port is busy or not allowed`);
  });
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => server.tryShutdown(() => process.exit()));
  }
  console.log(`listening on ${host}:${bound}`);
  return server;
}

function listenable(host: string, insecure: boolean): string {
  const ip = host === "localhost" ? "127.0.0.1" : host;
  const family = isIP(ip);
  if (!family) throw new Error(`'${host}' is not an IP address to listen on`);
  if (!insecure && !LOOPBACK.check(ip, family === 6 ? "ipv6" : "ipv4")) {
    throw new Error(`anyone who reaches ${host} could call this service; allow that with 'insecure'`);
  }
  return family === 6 ? `[${ip}]` : ip;
}

function unary<Request, Response>(
  work: (request: Request) => Response | Promise<Response>,
): grpc.handleUnaryCall<Request, Response> {
  return async (call, reply) => {
    try {
      reply(null, await work(call.request));
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal(String(error), grpc.status.INTERNAL);
      if (refusal !== error) console.error(error);
      reply({ code: refusal.code, details: refusal.message.slice(0, MAX_DETAILS) });
    }
  };
}
