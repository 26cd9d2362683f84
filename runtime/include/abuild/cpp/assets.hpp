// What holds an asset or a copy of part of one. Include abuild.hpp, not this.
#ifndef ABUILD_CPP_ASSETS_HPP
#define ABUILD_CPP_ASSETS_HPP

#include <memory>

#include "values.hpp"

namespace abuild {
namespace detail {

// The address of tag_of<D> stands for D, with or without RTTI.
template <class D>
inline char tag_of;

struct tagged {
    const void *tag;
};

template <class D>
struct hook_data : tagged {
    D value;
};

}  // namespace detail

// One hold on a loaded asset: an ab_texture, a studio's game_item, or with void any.
// It must not outlive its store. Each access finds the asset's bytes anew, so it stays
// good through reloads, while a pointer from it lasts until frame_done.
template <class T = void>
class handle {
public:
    handle() noexcept = default;
    handle(const handle &other) noexcept : handle(retain(other.store_, other.raw_)) {}
    handle(handle &&other) noexcept : store_(std::exchange(other.store_, nullptr)), raw_(std::exchange(other.raw_, {})) {}
    template <class U, class = std::enable_if_t<std::is_void_v<T> && !std::is_void_v<U>>>
    handle(const handle<U> &other) noexcept : handle(retain(other.owner(), other.raw())) {}
    handle &operator=(handle other) noexcept {
        std::swap(store_, other.store_);
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~handle() {
        if (store_) ab_release(store_, raw_);
    }

    // Adds a hold on what C gave, as in a cell or a change. The result is empty for a
    // stale handle or another type.
    static handle retain(ab_store *store, ab_handle raw) noexcept {
        return store && root_of(store, raw) && ab_retain(store, raw) == AB_OK ? handle(store, raw) : handle();
    }

    // Takes over a hold that C gave. For another type it releases that, and is an error.
    static result<handle> adopt(ab_store *store, ab_handle raw) {
        handle held(store, raw);
        if constexpr (!std::is_void_v<T>) {
            if (!held.get()) return wrong_type(ab_entry_of(store, raw));
        }
        return held;
    }

    explicit operator bool() const noexcept { return store_ != nullptr; }
    const T *get() const noexcept { return static_cast<const T *>(store_ ? root_of(store_, raw_) : nullptr); }
    const T *operator->() const noexcept { return get(); }

    span<const uint8_t> bytes() const noexcept {
        size_t size = 0;
        const void *data = store_ ? ab_bytes(store_, raw_, &size) : nullptr;
        return {static_cast<const uint8_t *>(data), size};
    }

    // What the accessors of texels, vertices and indices take.
    const void *temporary() const noexcept {
        static_assert(!std::is_void_v<T>, "only a typed asset has sections");
        return store_ ? ab_section_of(get(), AB_SECTION_TEMPORARY) : nullptr;
    }

    // It lasts until the asset is reloaded.
    const ab_entry *entry() const noexcept { return store_ ? ab_entry_of(store_, raw_) : nullptr; }

    // Another hold, which is empty unless the asset is a U.
    template <class U>
    handle<U> as() const noexcept {
        return handle<U>::retain(store_, raw_);
    }

    // The asset in a slot, or an empty handle unless it is loaded and a U.
    template <class U = void>
    handle<U> reference(ab_slot slot) const noexcept {
        return store_ ? handle<U>::retain(store_, ab_reference(store_, raw_, slot)) : handle<U>();
    }

    // What a slot refers to, loaded or not.
    std::optional<ab_id> reference_id(ab_slot slot, ab_reference_mode *mode = nullptr) const noexcept {
        ab_id id;
        if (ab_reference_id(store_, raw_, slot, &id, mode) != AB_OK) return std::nullopt;
        return id;
    }

    // What store::register_hooks<D> made for the asset, or null. Hooks that were
    // registered through C keep other data, which is ab_data_of's to give.
    template <class D>
    D *data() const noexcept {
        auto *kept = static_cast<detail::tagged *>(store_ ? ab_data_of(store_, raw_) : nullptr);
        return kept && kept->tag == &detail::tag_of<D> ? &static_cast<detail::hook_data<D> *>(kept)->value : nullptr;
    }

    result<> drop_temporary() const { return checked(ab_drop_temporary); }
    result<> restore_temporary() const { return checked(ab_restore_temporary); }
    // Reloads the asset now from the mount that wins.
    result<> refresh() const { return checked(ab_refresh); }

    ab_store *owner() const noexcept { return store_; }
    ab_handle raw() const noexcept { return raw_; }

    template <class U>
    bool operator==(const handle<U> &other) const noexcept {
        return store_ == other.owner() && raw_.index == other.raw().index && raw_.generation == other.raw().generation;
    }
    template <class U>
    bool operator!=(const handle<U> &other) const noexcept {
        return !(*this == other);
    }

private:
    handle(ab_store *store, ab_handle raw) noexcept : store_(store), raw_(raw) {}

    static const void *root_of(ab_store *store, ab_handle raw) noexcept {
        if constexpr (std::is_void_v<T>) {
            return ab_bytes(store, raw, nullptr);
        } else {
            return ab_get(store, raw, detail::type_of<T>()->magic);
        }
    }

    static error wrong_type(const ab_entry *entry) {
        std::string name = entry && entry->name ? entry->name : "the asset", type = entry ? entry->type : "none";
        std::string wanted = detail::type_of<T>()->name;
        if (type == wanted) return {AB_ERROR_ARGUMENT, name + " is plain bytes: register " + type + " before loading any"};
        return {AB_ERROR_ARGUMENT, name + " is of type " + type + ", and not " + wanted};
    }

    result<> checked(ab_result (*call)(ab_store *, ab_handle)) const {
        if (!store_) return error{AB_ERROR_ARGUMENT, "the handle is empty"};
        return detail::check(store_, call(store_, raw_));
    }

    ab_store *store_ = nullptr;
    ab_handle raw_ = {};
};

// One user's copy of an asset's dynamic section. It must not outlive its store.
template <class T>
class instance {
public:
    static result<instance> create(const handle<T> &asset) {
        ab_instance *raw = nullptr;
        if (!asset) return error{AB_ERROR_ARGUMENT, "the handle is empty"};
        if (ab_result code = ab_instance_create(asset.owner(), asset.raw(), &raw)) return detail::failure(asset.owner(), code);
        return instance(asset.owner(), raw);
    }

    // The root that it was made from, which a reload leaves as it was.
    const T *get() const noexcept { return static_cast<const T *>(raw_->root); }
    const T *operator->() const noexcept { return get(); }
    // What the accessors of the dynamic section take.
    void *dynamic() const noexcept { return raw_->dynamic; }

private:
    struct destroy {
        ab_store *store;
        void operator()(ab_instance *raw) const noexcept { ab_instance_destroy(store, raw); }
    };

    instance(ab_store *store, ab_instance *raw) noexcept : raw_(raw, destroy{store}) {}

    std::unique_ptr<ab_instance, destroy> raw_;
};

// An asset that is read without a store, or the head of one. What it was opened on
// must outlive it.
template <class T>
class view {
public:
    view(view &&other) noexcept : raw_(std::exchange(other.raw_, {})) {}
    view &operator=(view &&other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~view() { ab_view_close(&raw_); }

    static result<view> open(span<const uint8_t> bytes, const ab_settings *settings = nullptr) {
        return made([&](ab_view *raw) { return ab_view_open(settings, detail::type_of<T>(), bytes.data(), bytes.size(), raw); });
    }

    // A node without one gives AB_ERROR_NOT_FOUND.
    static result<view> component(const ab_prefab_node &node, const ab_settings *settings = nullptr) {
        return made([&](ab_view *raw) { return ab_view_component(settings, detail::type_of<T>(), &node, raw); });
    }

    const T *get() const noexcept { return static_cast<const T *>(raw_.root); }
    const T *operator->() const noexcept { return get(); }
    span<const uint8_t> bytes() const noexcept { return {static_cast<const uint8_t *>(raw_.bytes), raw_.size}; }

private:
    friend class store;

    view() noexcept = default;

    template <class Open>
    static result<view> made(Open open) {
        view opened;
        if (ab_result code = open(&opened.raw_)) return error{code, opened.raw_.error};
        if (static_cast<const ab_asset_header *>(opened.raw_.bytes)->magic != detail::type_of<T>()->magic) {
            return error{AB_ERROR_ARGUMENT, std::string("the asset is not of type ") + detail::type_of<T>()->name};
        }
        return opened;
    }

    ab_view raw_ = {};
};

}  // namespace abuild

#endif
