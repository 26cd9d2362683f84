// Does one job on the meshes that come on its standard input. Each is its counts of
// vertices and indices, then its positions and indices, in the host's byte order.
#include <meshoptimizer.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

struct V {
  double e[3];
  V operator+(V b) const { return {{e[0] + b.e[0], e[1] + b.e[1], e[2] + b.e[2]}}; }
  V operator-(V b) const { return *this + b * -1; }
  V operator*(double s) const { return {{e[0] * s, e[1] * s, e[2] * s}}; }
};
static double dot(V a, V b) { return a.e[0] * b.e[0] + a.e[1] * b.e[1] + a.e[2] * b.e[2]; }

struct Mesh {
  std::vector<float> positions;
  std::vector<unsigned> indices;

  Mesh() {
    unsigned n[2];
    if (fread(n, 4, 2, stdin) != 2) exit(2);
    positions.resize(3 * size_t(n[0]));
    indices.resize(n[1]);
    if (fread(positions.data(), 12, n[0], stdin) != n[0] || fread(indices.data(), 4, n[1], stdin) != n[1]) exit(2);
  }
  size_t vertices() const { return positions.size() / 3; }
  V corner(size_t i) const {
    const float *p = &positions[3 * size_t(indices[i])];
    return {{p[0], p[1], p[2]}};
  }
};

// Distances are squared.
static double toSegment(V p, V a, V b) {
  V ab = b - a;
  double t = dot(ab, ab) > 0 ? std::clamp(dot(p - a, ab) / dot(ab, ab), 0.0, 1.0) : 0;
  V d = p - a - ab * t;
  return dot(d, d);
}

static double toTriangle(V p, V a, V b, V c) {
  V x = b - a, y = c - a, d = p - a;
  double xx = dot(x, x), xy = dot(x, y), yy = dot(y, y), det = xx * yy - xy * xy;
  if (det > 0) {
    double u = (yy * dot(d, x) - xy * dot(d, y)) / det, v = (xx * dot(d, y) - xy * dot(d, x)) / det;
    V rest = d - x * u - y * v;
    if (u >= 0 && v >= 0 && u + v <= 1) return dot(rest, rest);
  }
  return std::min({toSegment(p, a, b), toSegment(p, b, c), toSegment(p, c, a)});
}

// A balanced tree of boxes, for exact distances. Node i's children are 2i and 2i+1.
struct Tree {
  struct Box { V low, high; };
  struct Item { float center[3]; unsigned first; };
  const Mesh &mesh;
  std::vector<Item> items;
  std::vector<Box> boxes;

  explicit Tree(const Mesh &m) : mesh(m), boxes(m.indices.size() / 3 + 2) {
    for (unsigned i = 0; i < m.indices.size(); i += 3) {
      V c = m.corner(i) + m.corner(i + 1) + m.corner(i + 2);
      items.push_back({{float(c.e[0]), float(c.e[1]), float(c.e[2])}, i});
    }
    build(1, 0, items.size());
  }

  void build(size_t node, size_t from, size_t to) {
    Box b = {{{DBL_MAX, DBL_MAX, DBL_MAX}}, {{-DBL_MAX, -DBL_MAX, -DBL_MAX}}};
    auto grow = [&](V p) {
      for (int k = 0; k < 3; k++) b.low.e[k] = std::min(b.low.e[k], p.e[k]), b.high.e[k] = std::max(b.high.e[k], p.e[k]);
    };
    if (to - from <= 4) {
      for (size_t i = 3 * from; i < 3 * to; i++) grow(mesh.corner(items[i / 3].first + i % 3));
    } else {
      Box empty = b;
      for (size_t i = from; i < to; i++) grow({{items[i].center[0], items[i].center[1], items[i].center[2]}});
      V size = b.high - b.low;
      size_t axis = std::max_element(size.e, size.e + 3) - size.e, middle = (from + to) / 2;
      std::nth_element(&items[from], &items[middle], items.data() + to, [&](Item p, Item q) { return p.center[axis] < q.center[axis]; });
      build(2 * node, from, middle);
      build(2 * node + 1, middle, to);
      b = empty;
      for (size_t child : {2 * node, 2 * node + 1}) grow(boxes[child].low), grow(boxes[child].high);
    }
    boxes[node] = b;
  }

  double toBox(V p, size_t node) const {
    V d;
    for (int k = 0; k < 3; k++) d.e[k] = std::max({boxes[node].low.e[k] - p.e[k], p.e[k] - boxes[node].high.e[k], 0.0});
    return dot(d, d);
  }

  double nearest(V p, size_t node, size_t from, size_t to, double best) const {
    if (toBox(p, node) >= best) return best;
    if (to - from <= 4) {
      for (size_t i = from; i < to; i++) {
        unsigned c = items[i].first;
        best = std::min(best, toTriangle(p, mesh.corner(c), mesh.corner(c + 1), mesh.corner(c + 2)));
      }
      return best;
    }
    size_t bounds[3] = {from, (from + to) / 2, to}, first = toBox(p, 2 * node + 1) < toBox(p, 2 * node);
    for (size_t side : {first, 1 - first}) best = nearest(p, 2 * node + side, bounds[side], bounds[side + 1], best);
    return best;
  }
  double distance(V p) const { return std::sqrt(nearest(p, 1, 0, items.size(), DBL_MAX)); }
};

// Returns the mean distance over the area of from, by a random point of each of at
// least 30,000 parts of its triangles. Those and its vertices raise worst.
static double sample(const Mesh &from, const Tree &to, double &worst) {
  std::mt19937 random(1);
  std::vector<bool> seen(from.vertices());
  size_t repeats = 90000 / from.indices.size() + 1;
  double sum = 0, total = 0;
  for (size_t i = 0; i < from.indices.size(); i += 3) {
    for (size_t c = i; c < i + 3; c++) {
      if (!seen[from.indices[c]]) worst = std::max(worst, to.distance(from.corner(c)));
      seen[from.indices[c]] = true;
    }
    V a = from.corner(i), x = from.corner(i + 1) - a, y = from.corner(i + 2) - a;
    double area = std::sqrt(std::max(0.0, dot(x, x) * dot(y, y) - dot(x, y) * dot(x, y)));
    for (size_t r = 0; r < repeats; r++) {
      double u = random() / 4294967296.0, v = random() / 4294967296.0;
      if (u + v > 1) u = 1 - u, v = 1 - v;
      double d = to.distance(a + x * u + y * v);
      sum += d * area, total += area, worst = std::max(worst, d);
    }
  }
  return sum / total;
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  std::string job = argv[1];
  Mesh m;
  unsigned *indices = m.indices.data();
  size_t count = m.indices.size();
  if (job == "misses") {
    const unsigned models[5][3] = {{16, 0, 0}, {32, 0, 0}, {32, 32, 32}, {14, 64, 128}, {128, 0, 0}};
    for (auto &c : models) printf("%g ", meshopt_analyzeVertexCache(indices, count, m.vertices(), c[0], c[1], c[2]).acmr);
  } else if (job == "distance") {
    Mesh other;
    double worst = 0, mean = (sample(m, Tree(other), worst) + sample(other, Tree(m), worst)) / 2;
    printf("%g %g", mean, worst);
  } else {
    if (job == "order") {
      meshopt_optimizeVertexCache(indices, indices, count, m.vertices());
    } else {
      count = meshopt_simplify(indices, indices, count, m.positions.data(), m.vertices(), 12, 3 * strtol(argv[2], nullptr, 10), FLT_MAX, 0, nullptr);
    }
    fwrite(indices, 4, count, stdout);
  }
}
