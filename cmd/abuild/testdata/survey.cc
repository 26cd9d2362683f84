// Prints, as JSON, what tinygltf finds in the default scene of a glTF or GLB file:
// its triangles and bounds at rest, and how many triangles each use of a texture covers.
#include <tiny_gltf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>

using namespace tinygltf;
using Matrix = std::array<double, 16>;
using Numbers = std::vector<double>;
using Point = std::array<double, 3>;

static Model model;
static std::vector<Matrix> worlds;
static long triangles, lines, points;
static double area;
static Point low{1e300, 1e300, 1e300}, high{-1e300, -1e300, -1e300};
struct Binding {
  long triangles = 0;
  std::array<double, 12> colors{};  // summed over those triangles
};
static std::map<std::string, Binding> bindings;

template <class T> static double load(const unsigned char *at, double one) {
  T v;
  memcpy(&v, at, sizeof v);
  return one ? std::max(v / one, -1.0) : v;
}

static double component(int view, size_t offset, int type, bool normalized) {
  const BufferView &v = model.bufferViews.at(view);
  const unsigned char *at = &model.buffers.at(v.buffer).data.at(v.byteOffset + offset);
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return load<int8_t>(at, normalized * 127);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return load<uint8_t>(at, normalized * 255);
    case TINYGLTF_COMPONENT_TYPE_SHORT: return load<int16_t>(at, normalized * 32767);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return load<uint16_t>(at, normalized * 65535);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return load<uint32_t>(at, 0);
  }
  return load<float>(at, 0);
}

static Numbers read(int index) {
  const Accessor &a = model.accessors.at(index);
  size_t width = GetNumComponentsInType(a.type), size = GetComponentSizeInBytes(a.componentType);
  Numbers out(a.count * width);
  for (size_t i = 0; a.bufferView >= 0 && i < out.size(); i++) {
    size_t offset = a.byteOffset + i / width * a.ByteStride(model.bufferViews.at(a.bufferView)) + i % width * size;
    out[i] = component(a.bufferView, offset, a.componentType, a.normalized);
  }
  for (size_t i = 0; a.sparse.isSparse && i < a.sparse.count * width; i++) {
    const auto &indices = a.sparse.indices;
    size_t offset = indices.byteOffset + i / width * GetComponentSizeInBytes(indices.componentType);
    out.at(size_t(component(indices.bufferView, offset, indices.componentType, false)) * width + i % width) =
        component(a.sparse.values.bufferView, a.sparse.values.byteOffset + i * size, a.componentType, a.normalized);
  }
  return out;
}

static Matrix compose(const double *t, const double *r, const double *s) {
  double x = r ? r[0] : 0, y = r ? r[1] : 0, z = r ? r[2] : 0, w = r ? r[3] : 1, k = 2 / (x * x + y * y + z * z + w * w);
  Matrix m{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w), 0,
           k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w), 0,
           k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y), 0, 0, 0, 0, 1};
  for (int i = 0; s && i < 12; i++) m[i] *= s[i / 4];
  for (int i = 0; t && i < 3; i++) m[12 + i] = t[i];
  return m;
}

static Matrix times(const Matrix &a, const double *b) {
  Matrix m{};
  for (int i = 0; i < 64; i++) m[i / 4] += a[i % 4 * 4 + i / 4 % 4] * b[i / 16 * 4 + i % 4];
  return m;
}

static const double *at(const Numbers &list, size_t i) { return list.empty() ? nullptr : &list.at(i); }

static void place(int index, const Matrix &parent) {
  const Node &n = model.nodes.at(index);
  Matrix local = compose(at(n.translation, 0), at(n.rotation, 0), at(n.scale, 0));
  worlds.at(index) = times(parent, n.matrix.empty() ? local.data() : n.matrix.data());
  for (int child : n.children) place(child, worlds[index]);
}

// The mean red, green and blue in each quarter of an image, with colours made linear.
static const std::array<double, 12> &quarters(int index, bool color) {
  static std::map<std::pair<int, bool>, std::array<double, 12>> known;
  auto [entry, fresh] = known.try_emplace({index, color});
  const Image &image = model.images.at(index);
  const int steps = 128;
  for (int i = 0; fresh && i < 3 * steps * steps; i++) {
    int sample = i / 3, x = sample % steps, y = sample / steps;
    // Each sample is jittered, so that a pattern in the image cannot fall between them.
    size_t column = (x + fmod(sample * 0.7548777, 1)) * image.width / steps, row = (y + fmod(sample * 0.5698403, 1)) * image.height / steps;
    size_t bytes = image.bits / 8, texel = (row * image.width + column) * image.component;
    double v = image.image.at((texel + i % 3 + 1) * bytes - 1) / 255.0;
    entry->second[(2 * y / steps * 2 + 2 * x / steps) * 3 + i % 3] += (color ? pow(v, 2.2) : v) * 4 / (steps * steps);
  }
  return entry->second;
}

static double number(const Value &object, const char *key, int i, double otherwise) {
  if (!object.IsObject() || !object.Has(key)) return otherwise;
  return (i < 0 ? object.Get(key) : object.Get(key).Get(i)).GetNumberAsDouble();
}

static void bind(const std::string &name, int index, int set, const Value &transform, long count) {
  if (index < 0 || count == 0 || model.textures.at(index).source < 0) return;
  const Texture &texture = model.textures[index];
  Sampler sampler = texture.sampler < 0 ? Sampler() : model.samplers.at(texture.sampler);
  char key[300];
  snprintf(key, sizeof key, "%s set %g wrap %d %d offset %.4g %.4g scale %.4g %.4g rotation %.4g", name.c_str(),
           number(transform, "texCoord", -1, set), sampler.wrapS, sampler.wrapT, number(transform, "offset", 0, 0) + 0.0,
           number(transform, "offset", 1, 0) + 0.0, number(transform, "scale", 0, 1), number(transform, "scale", 1, 1),
           number(transform, "rotation", -1, 0) + 0.0);
  const auto &colors = quarters(texture.source, name.find("Color") != name.npos || name == "emissive");
  bindings[key].triangles += count;
  // Making a normal map smaller lengthens its normals, which changes their mean Z.
  for (int i = 0; i < 12; i++) bindings[key].colors[i] += name == "normal" && i % 3 == 2 ? 0 : colors[i] * count;
}

static void bind(Material &m, long count) {
  const char *transform = "KHR_texture_transform";
  auto core = [&](const char *name, auto &info) { bind(name, info.index, info.texCoord, info.extensions[transform], count); };
  core("baseColor", m.pbrMetallicRoughness.baseColorTexture);
  core("metallicRoughness", m.pbrMetallicRoughness.metallicRoughnessTexture);
  core("normal", m.normalTexture);
  core("occlusion", m.occlusionTexture);
  core("emissive", m.emissiveTexture);
  for (const auto &[name, extension] : m.extensions)
    for (const std::string &key : extension.Keys()) {
      const Value &info = extension.Get(key);
      bool extended = info.IsObject() && info.Has("extensions");
      bind(key, number(info, "index", -1, -1), number(info, "texCoord", -1, 0), extended ? info.Get("extensions").Get(transform) : Value(), count);
    }
}

static std::vector<Point> vertices(const Node &n, const Primitive &p, const Matrix &world) {
  Numbers positions = read(p.attributes.at("POSITION"));
  const Numbers &morphs = n.weights.empty() ? model.meshes[n.mesh].weights : n.weights;
  for (size_t t = 0; t < std::min(morphs.size(), p.targets.size()); t++) {
    Numbers deltas = p.targets[t].count("POSITION") ? read(p.targets[t].at("POSITION")) : Numbers();
    for (size_t i = 0; i < deltas.size(); i++) positions.at(i) += morphs[t] * deltas[i];
  }
  std::vector<Point> out(positions.size() / 3);
  Numbers totals(out.size());
  auto add = [&](size_t v, const Matrix &m, double weight) {
    const double *q = &positions.at(3 * v);
    for (int c = 0; c < 3; c++) out[v][c] += weight * (m[c] * q[0] + m[4 + c] * q[1] + m[8 + c] * q[2] + m[12 + c]);
    totals[v] += weight;
  };
  for (int set = 0; n.skin >= 0 && p.attributes.count("JOINTS_" + std::to_string(set)); set++) {
    const Skin &skin = model.skins.at(n.skin);
    Numbers joints = read(p.attributes.at("JOINTS_" + std::to_string(set))), weights = read(p.attributes.at("WEIGHTS_" + std::to_string(set)));
    Numbers inverses = skin.inverseBindMatrices < 0 ? Numbers() : read(skin.inverseBindMatrices);
    std::vector<Matrix> palette;
    for (int joint : skin.joints) palette.push_back(inverses.empty() ? worlds.at(joint) : times(worlds.at(joint), at(inverses, 16 * palette.size())));
    for (size_t i = 0; i < joints.size(); i++)
      if (weights[i] > 0) add(i / 4, palette.at(joints[i]), weights[i]);
  }
  for (size_t v = 0; v < out.size(); v++) {
    if (totals[v] == 0) add(v, world, 1);
    for (double &c : out[v]) c /= totals[v];
  }
  return out;
}

static void draw(const Node &n, const Primitive &p, const Matrix &world) {
  std::vector<Point> all = vertices(n, p, world), list = p.indices < 0 ? all : std::vector<Point>();
  for (double i : p.indices < 0 ? Numbers() : read(p.indices)) list.push_back(all.at(i));
  for (const Point &q : list)
    for (int c = 0; c < 3; c++) low[c] = std::min(low[c], q[c]), high[c] = std::max(high[c], q[c]);
  long size = list.size(), count = 0;
  switch (p.mode) {
    case TINYGLTF_MODE_POINTS: points += size; return;
    case TINYGLTF_MODE_LINE: lines += size / 2; return;
    case TINYGLTF_MODE_LINE_LOOP: lines += size; return;
    case TINYGLTF_MODE_LINE_STRIP: lines += size - 1; return;
  }
  for (long i = 2; i < size; i += p.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1, count++) {
    const Point &a = list[p.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2], &b = list[i - 1], &c = list[i];
    auto cross = [&](int u, int v) { return (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]); };
    area += std::hypot(cross(1, 2), cross(2, 0), cross(0, 1)) / 2;
  }
  triangles += count;
  if (p.material >= 0) bind(model.materials.at(p.material), count);
}

static void draw(int index) {
  Node &n = model.nodes.at(index);
  std::vector<Matrix> copies{worlds[index]};
  if (n.extensions.count("EXT_mesh_gpu_instancing")) {
    const Value &attributes = n.extensions["EXT_mesh_gpu_instancing"].Get("attributes");
    auto get = [&](const char *name) { return attributes.Has(name) ? read(number(attributes, name, -1, 0)) : Numbers(); };
    Numbers t = get("TRANSLATION"), r = get("ROTATION"), s = get("SCALE");
    copies.resize(std::max({t.size() / 3, r.size() / 4, s.size() / 3}));
    for (size_t i = 0; i < copies.size(); i++) copies[i] = times(worlds[index], compose(at(t, 3 * i), at(r, 4 * i), at(s, 3 * i)).data());
  }
  for (size_t i = 0; n.mesh >= 0 && i < copies.size(); i++)
    for (const Primitive &p : model.meshes.at(n.mesh).primitives)
      if (p.attributes.count("POSITION")) draw(n, p, copies[i]);
  for (int child : n.children) draw(child);
}

// assimp passes on the paths of the artist's disk, so those images are found by name.
static void findImage(Image &image, const std::filesystem::path &folder) {
  std::string name = image.uri.substr(image.uri.find_last_of("/\\") + 1), error;
  for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
    std::vector<unsigned char> file;
    if (image.image.empty() && entry.path().filename() == name && ReadWholeFile(&file, &error, entry.path(), nullptr))
      LoadImageData(&image, 0, &error, &error, 0, 0, file.data(), file.size(), nullptr);
  }
}

int main(int, char **argv) {
  std::string path = argv[1], error, warning;
  TinyGLTF loader;
  bool binary = path.substr(path.size() - 4) == ".glb";
  if (!(binary ? loader.LoadBinaryFromFile(&model, &error, &warning, path) : loader.LoadASCIIFromFile(&model, &error, &warning, path))) {
    fprintf(stderr, "%s%s", error.c_str(), warning.c_str());
    return 1;
  }
  for (Image &image : model.images)
    if (image.image.empty()) findImage(image, std::filesystem::path(path).parent_path());
  worlds.resize(model.nodes.size());
  std::vector<bool> below(worlds.size());
  for (const Node &n : model.nodes)
    for (int child : n.children) below.at(child) = true;
  std::vector<int> roots;
  for (size_t i = 0; i < below.size(); i++)
    if (!below[i]) roots.push_back(i), place(i, compose(nullptr, nullptr, nullptr));
  for (int root : model.scenes.empty() ? roots : model.scenes.at(std::max(model.defaultScene, 0)).nodes) draw(root);

  printf("{\"Triangles\": %ld, \"Lines\": %ld, \"Points\": %ld, \"Area\": %.9g, ", triangles, lines, points, area);
  printf("\"Low\": [%.9g, %.9g, %.9g], \"High\": [%.9g, %.9g, %.9g], \"Bindings\": {", low[0], low[1], low[2], high[0], high[1], high[2]);
  const char *comma = "";
  for (const auto &[key, b] : bindings) {
    printf("%s\"%s\": {\"Triangles\": %ld, \"Colors\": [", comma, key.c_str(), b.triangles);
    for (int i = 0; i < 12; i++) printf("%.3f%s", b.colors[i] / b.triangles, i < 11 ? ", " : "]}");
    comma = ", ";
  }
  puts("}}");
}
