import { status } from "@grpc/grpc-js";

/** An error that the caller gets with that status. Any other is INTERNAL. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code: status = status.INVALID_ARGUMENT,
  ) {
    super(message);
  }
}
