/** Dense arrays, and their form on the wire. Typed arrays are taken to be little-endian, as the wire is. */

import { Refusal } from "./errors.js";
import { fromHalf, toHalf } from "./float16.js";
import type { Tensor__Output as Message } from "./generated/marlwire/v1/Tensor.js";

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type DType = keyof typeof ARRAYS;
export type Elements = InstanceType<(typeof ARRAYS)[DType]>;

export class Tensor {
  /** `data` has the last axis fastest. A float16 tensor holds doubles, which are rounded when it is sent. */
  constructor(
    readonly dtype: DType,
    readonly shape: number[],
    readonly data: Elements,
  ) {
    if (!(data instanceof ARRAYS[dtype]) || data.length !== count(shape)) {
      throw new Error(`a ${dtype} tensor of shape [${shape}] needs a ${ARRAYS[dtype].name}(${count(shape)})`);
    }
  }

  static of(dtype: DType, shape: number[], values: Iterable<number | bigint | boolean>): Tensor {
    const data =
      dtype === "int64" || dtype === "uint64"
        ? new ARRAYS[dtype](Array.from(values, (value) => BigInt(value)))
        : new ARRAYS[dtype](Array.from(values, Number));
    return new Tensor(dtype, shape, data);
  }

  /** Each row, flattened. Integers beyond 2^53 are exact only in `data`. */
  rows(): number[][] {
    const width = count(this.shape.slice(1));
    return Array.from({ length: this.shape[0] }, (_, row) => {
      const numbers = new Array<number>(width);
      for (let i = 0; i < width; i++) numbers[i] = Number(this.data[row * width + i]);
      return numbers;
    });
  }
}

function count(shape: number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function decode(message: Message): Tensor {
  const dtype = String(message.dtype).replace("D_TYPE_", "").toLowerCase() as DType;
  if (!(dtype in ARRAYS)) throw new Refusal("a tensor's dtype is unset or unknown");
  const { shape, data } = message;
  const needed = count(shape) * (dtype === "float16" ? 2 : ARRAYS[dtype].BYTES_PER_ELEMENT);
  if (data.length !== needed) {
    throw new Refusal(`a ${dtype} tensor of shape [${shape}] needs ${needed} bytes, not ${data.length}`);
  }
  // A copy, because a field within a message is not aligned.
  const { buffer } = new Uint8Array(data);
  const elements =
    dtype === "float16" ? Float64Array.from(new Uint16Array(buffer), fromHalf) : new ARRAYS[dtype](buffer);
  return new Tensor(dtype, shape, elements);
}

export function encode({ dtype, shape, data }: Tensor): Message {
  const raw = dtype === "float16" ? Uint16Array.from(data as Float64Array, toHalf) : data;
  return {
    dtype: `D_TYPE_${dtype.toUpperCase()}` as Message["dtype"],
    shape,
    data: Buffer.from(raw.buffer, raw.byteOffset, raw.byteLength),
  };
}
