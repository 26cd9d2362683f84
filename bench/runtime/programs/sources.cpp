// The peer's side: tinygltf and stb_image, as the system's packages have them built.
#include <stb/stb_image.h>
#include <tiny_gltf.h>

#include <cstdlib>
#include <map>
#include <set>
#include <string_view>

#include "measure.h"

namespace {

void need(bool condition, const std::string &message) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", message.c_str());
    std::exit(1);
}

bool ends_with(const std::string &text, const std::string &end) {
    return text.size() >= end.size() && text.compare(text.size() - end.size(), end.size(), end) == 0;
}

// A pak has a shared image once, so the peer too decodes each only once.
std::set<size_t> decoded;

bool is_new(const unsigned char *bytes, size_t size) {
    return decoded.insert(std::hash<std::string_view>()({reinterpret_cast<const char *>(bytes), size})).second;
}

bool decode_once(tinygltf::Image *image, int index, std::string *error, std::string *warning, int width, int height,
                 const unsigned char *bytes, int size, void *) {
    return !is_new(bytes, size) || tinygltf::LoadImageData(image, index, error, warning, width, height, bytes, size, nullptr);
}

void read_model(const std::string &path, tinygltf::Model &model) {
    tinygltf::TinyGLTF loader;
    std::string error, warning;
    loader.SetImageLoader(decode_once, nullptr);
    bool loaded = ends_with(path, ".glb") ? loader.LoadBinaryFromFile(&model, &error, &warning, path)
                                          : loader.LoadASCIIFromFile(&model, &error, &warning, path);
    need(loaded, path + ": " + error);
}

void touch_model(tally &t, const tinygltf::Model &model) {
    std::set<int> views;
    for (const auto &accessor : model.accessors) views.insert(accessor.bufferView);
    views.erase(-1);
    for (int v : views) {
        const auto &view = model.bufferViews[v];
        touch(&t, model.buffers[view.buffer].data.data() + view.byteOffset, view.byteLength);
    }
    for (const auto &image : model.images) touch(&t, image.image.data(), image.image.size());
}

void touch_image(tally &t, const std::string &path) {
    std::vector<unsigned char> file;
    std::string error;
    need(tinygltf::ReadWholeFile(&file, &error, path, nullptr), error);
    if (!is_new(file.data(), file.size())) return;
    int width, height, channels;
    stbi_uc *texels = stbi_load_from_memory(file.data(), static_cast<int>(file.size()), &width, &height, &channels, 4);
    need(texels != nullptr, path + ": stb_image cannot decode it");
    touch(&t, texels, size_t{4} * width * height);
    stbi_image_free(texels);
}

// Each source is dropped once it is touched, so that the next reuses its memory.
int load(char **paths) {
    tally t = {0, 0};
    double start = now();
    for (; *paths; paths++) {
        if (ends_with(*paths, ".png")) {
            touch_image(t, *paths);
            continue;
        }
        tinygltf::Model model;
        read_model(*paths, model);
        touch_model(t, model);
    }
    return report(now() - start, t);
}

// Copies what meshes use, and nothing else, from one model into another.
struct Stripper {
    const tinygltf::Model &from;
    tinygltf::Model &to;
    std::map<int, int> views, accessors;

    void view(int &index) {
        if (index < 0) return;
        auto [place, added] = views.emplace(index, to.bufferViews.size());
        if (added) {
            auto copy = from.bufferViews[index];
            auto &data = to.buffers[0].data;
            auto first = from.buffers[copy.buffer].data.begin() + static_cast<long>(copy.byteOffset);
            data.resize((data.size() + 3) / 4 * 4);
            copy.buffer = 0;
            copy.byteOffset = data.size();
            data.insert(data.end(), first, first + static_cast<long>(copy.byteLength));
            to.bufferViews.push_back(copy);
        }
        index = place->second;
    }

    void accessor(int &index) {
        if (index < 0) return;
        auto [place, added] = accessors.emplace(index, to.accessors.size());
        if (added) {
            auto copy = from.accessors[index];
            view(copy.bufferView);
            if (copy.sparse.isSparse) view(copy.sparse.indices.bufferView), view(copy.sparse.values.bufferView);
            to.accessors.push_back(copy);
        }
        index = place->second;
    }
};

// Writes a model's meshes and the nodes that place them as a GLB, which tinygltf reads fastest.
int strip(const std::string &in, const std::string &out) {
    tinygltf::Model from, to;
    read_model(in, from);
    need(!from.meshes.empty(), in + " has no mesh");
    to.scenes = from.scenes, to.nodes = from.nodes, to.meshes = from.meshes, to.skins = from.skins;
    to.defaultScene = from.defaultScene;
    to.buffers.resize(1);
    Stripper copy{from, to, {}, {}};
    for (auto &node : to.nodes) node.camera = -1, node.extensions.clear();
    for (auto &skin : to.skins) copy.accessor(skin.inverseBindMatrices);
    for (auto &mesh : to.meshes) {
        for (auto &primitive : mesh.primitives) {
            primitive.material = -1;
            primitive.extensions.clear();
            copy.accessor(primitive.indices);
            for (auto &attribute : primitive.attributes) copy.accessor(attribute.second);
            for (auto &target : primitive.targets) {
                for (auto &attribute : target) copy.accessor(attribute.second);
            }
        }
    }
    need(tinygltf::TinyGLTF().WriteGltfSceneToFile(&to, out, false, true, false, true), "cannot write " + out);
    return 0;
}

} // namespace

int main(int argc, char **argv) {
    if (argc > 2 && std::string(argv[1]) == "load") return load(argv + 2);
    if (argc == 4 && std::string(argv[1]) == "strip") return strip(argv[2], argv[3]);
    need(false, "usage: sources load FILE... | strip MODEL GLB");
    return 1;
}
