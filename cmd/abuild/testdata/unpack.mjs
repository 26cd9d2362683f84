// unpack.mjs MESHOPTIMIZER IN OUT.gltf rewrites a glTF or GLB file with its compressed
// views decoded by meshoptimizer's npm package. OUT must be beside IN.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
const [library, input, output] = process.argv.slice(2);
const { MeshoptDecoder: decoder } = await import(pathToFileURL(library + "/index.js"));
await decoder.ready;

const file = fs.readFileSync(input), end = input.endsWith(".glb") ? 20 + file.readUInt32LE(12) : 0;
const gltf = JSON.parse(end ? file.subarray(20, end) : file);
function read({ buffer, byteOffset = 0, byteLength }) {
  const uri = gltf.buffers[buffer].uri;
  const data = !uri ? file.subarray(end + 8)
    : uri.startsWith("data:") ? Buffer.from(uri.split(",")[1], "base64")
    : fs.readFileSync(path.join(path.dirname(input), decodeURI(uri)));
  return data.subarray(byteOffset, byteOffset + byteLength);
}
gltf.buffers = gltf.bufferViews.map((view, buffer) => {
  const packed = view.extensions?.EXT_meshopt_compression, data = packed ? Buffer.alloc(view.byteLength) : read(view);
  if (packed) decoder.decodeGltfBuffer(data, packed.count, packed.byteStride, read(packed), packed.mode, packed.filter);
  Object.assign(view, { buffer, byteOffset: 0, extensions: undefined });
  return { byteLength: data.length, uri: "data:application/octet-stream;base64," + data.toString("base64") };
});
fs.writeFileSync(output, JSON.stringify(gltf));
