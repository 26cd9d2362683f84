// Prints, as JSON, seeded streams of every kind that meshoptimizer encoded, each with
// what meshoptimizer decodes it to. The argument is the folder of its npm package.
import { pathToFileURL } from "node:url";
const { MeshoptEncoder: encoder, MeshoptDecoder: decoder } = await import(pathToFileURL(process.argv[2] + "/index.js"));
await Promise.all([encoder.ready, decoder.ready]);

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (n) => Math.floor(random() * n);
const bytes = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const streams = [];
function add(mode, filter, count, stride, data) {
  const want = new Uint8Array(count * stride);
  decoder.decodeGltfBuffer(want, count, stride, data, mode, filter);
  streams.push({ mode, filter, count, stride, data: Buffer.from(data).toString("base64"), want: Buffer.from(want).toString("base64") });
}

// Each of these suits another way of packing deltas.
const columns = [
  (i) => i, () => 7, () => below(2 ** 32), () => below(3), () => below(12), () => (below(20) ? 0 : below(256)),
  (i) => i * 0x1230123 + below(9), () => below(256) << 13, (i) => new Uint32Array(Float32Array.of(Math.sin(i / 40)).buffer)[0],
];
for (const version of [0, 1])
  for (const stride of [4, 12, 36, 256])
    for (const count of [0, 1, 15, 16, 17, 256, 257, 700]) {
      const words = Uint32Array.from({ length: (count * stride) / 4 }, (_, at) =>
        columns[((at % (stride / 4)) + count) % columns.length](Math.floor(at / (stride / 4))));
      add("ATTRIBUTES", "NONE", count, stride, encoder.encodeVertexBufferLevel(bytes(words), count, stride, 3, version));
    }

const count = 200;
function vectors(width, low) {
  const values = new Float32Array(4 * count);
  for (let at = 0; at < values.length; at += 4) {
    const v = [0, 1, 2, 3].map(() => low + random() * (1 - low)), length = Math.hypot(...v.slice(0, width));
    values.set(v.map((c, i) => (i < width ? c / length : c)), at);
  }
  return values;
}
for (const [filter, stride, data] of [
  ["OCTAHEDRAL", 4, encoder.encodeFilterOct(vectors(3, -1), count, 4, 8)],
  ["OCTAHEDRAL", 8, encoder.encodeFilterOct(vectors(3, -1), count, 8, 12)],
  ["QUATERNION", 8, encoder.encodeFilterQuat(vectors(4, -1), count, 8, 12)],
  ["EXPONENTIAL", 16, encoder.encodeFilterExp(vectors(0, -900), count, 16, 15)],
  ["COLOR", 4, encoder.encodeFilterColor(vectors(0, 0), count, 4, 6)],
  ["COLOR", 8, encoder.encodeFilterColor(vectors(0, 0), count, 8, 16)],
])
  add("ATTRIBUTES", filter, count, stride, encoder.encodeVertexBuffer(data, count, stride));

const grid = [];
for (let i = 0; i < 400; i++) grid.push(i, i + 1, i + 20, i + 1, i + 21, i + 20);
const ordered = Uint32Array.from(grid);
encoder.reorderMesh(ordered, true, false);
for (const [Type, top] of [[Uint16Array, 2 ** 16], [Uint32Array, 2 ** 30]])
  for (const list of [[], grid, [...grid].reverse(), [...ordered, ...ordered], grid.map(() => below(30)), grid.map(() => below(top))]) {
    const size = Type.BYTES_PER_ELEMENT, data = bytes(Type.from(list));
    add("TRIANGLES", "NONE", list.length, size, encoder.encodeIndexBuffer(data, list.length, size));
    add("INDICES", "NONE", list.length, size, encoder.encodeIndexSequence(data, list.length, size));
  }
console.log(JSON.stringify(streams));
