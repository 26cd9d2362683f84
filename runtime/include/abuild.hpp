// The abuild runtime for C++17: owners, typed handles and constexpr IDs over abuild.h,
// whose comments say what each call does. docs/bindings.md is the manual.
//
// It needs neither exceptions nor RTTI. An exception that leaves a callback ends the
// program, since it may not cross C.
#ifndef ABUILD_HPP
#define ABUILD_HPP

#include "abuild/cpp/playback.hpp"
#include "abuild/cpp/requests.hpp"

namespace abuild {

// What a game keeps for each asset of a type, as a D. Its destructor is the unload hook.
template <class D>
struct hooks {
    std::function<result<D>(const ab_asset &)> load;
    // An error brings back the old bytes. Without this, the D is destroyed and load makes another.
    std::function<result<>(const ab_asset &, D &)> reload;
    std::function<void(const ab_asset &, D &)> reference_reloaded;
};

// Any may be empty. They run inside update.
struct reload_listener {
    std::function<void(const ab_change &)> on_change;
    std::function<void(const char *text)> on_errors;
    std::function<void(ab_reload_state, const char *detail)> on_state;
};

// Its const functions may be called from any thread at once.
class store {
public:
    static result<store> create(const ab_settings &settings = {}) {
        store made;
        made.state_ = std::make_unique<state>();
        if (ab_result code = ab_store_create(&settings, &made.state_->raw)) {
            return error{code, std::string("cannot create a store: ") + ab_result_name(code)};
        }
        return made;
    }

    ab_store *raw() const noexcept { return state_->raw; }

    result<ab_mount_id> mount(const char *path, const ab_mount_options &options = {}) const {
        ab_mount_id id = 0;
        return detail::check(raw(), ab_mount_path(raw(), path, &options, &id), id);
    }

    result<ab_mount_id> mount_memory(span<const uint8_t> bytes, const ab_mount_options &options = {}) const {
        ab_mount_id id = 0;
        return detail::check(raw(), ab_mount_memory(raw(), bytes.data(), bytes.size(), &options, &id), id);
    }

    result<ab_mount_id> mount_descriptor(int descriptor, ab_range range, const ab_mount_options &options = {}) const {
        ab_mount_id id = 0;
        return detail::check(raw(), ab_mount_descriptor(raw(), descriptor, range.offset, range.size, &options, &id), id);
    }

    std::optional<ab_mount_id> find_mount(const char *name) const noexcept {
        ab_mount_id id;
        if (ab_find_mount(raw(), name, &id) != AB_OK) return std::nullopt;
        return id;
    }

    result<> unmount(ab_mount_id id) const { return detail::check(raw(), ab_unmount(raw(), id)); }

    result<ab_entry> find(ab_id id) const { return found(ab_find, id); }
    result<ab_entry> find_guid(ab_guid guid) const { return found(ab_find_guid, guid); }
    result<ab_entry> find_name(const char *name) const { return found(ab_find_name, name); }

    result<std::vector<ab_entry>> list(const char *type = nullptr) const {
        // Another thread may mount more between the count and the copy.
        for (std::vector<ab_entry> entries;;) {
            size_t count = 0, capacity = entries.size();
            if (ab_result code = ab_list(raw(), type, entries.data(), capacity, &count)) return detail::failure(raw(), code);
            entries.resize(count);
            if (count <= capacity) return entries;
        }
    }

    // Has a studio's type, such as game_item, validated and migrated as it loads.
    template <class T>
    result<> register_type() const {
        return detail::check(raw(), ab_register_type(raw(), detail::type_of<T>()));
    }

    template <class D>
    result<> register_hooks(const char *type, hooks<D> given) {
        if (!given.load) return error{AB_ERROR_ARGUMENT, "register_hooks: load is empty"};
        auto kept = std::make_shared<hooks<D>>(std::move(given));
        state_->kept.push_back(kept);
        ab_hooks all = {};
        all.user = kept.get();
        all.load = [](void *user, ab_asset *asset) noexcept {
            result<D> made = static_cast<hooks<D> *>(user)->load(*asset);
            if (!made) return made.error().code;
            detail::tagged *data = new (std::nothrow) detail::hook_data<D>{{&detail::tag_of<D>}, std::move(*made)};
            asset->data = data;
            return data ? AB_OK : AB_ERROR_MEMORY;
        };
        all.unload = [](void *, const ab_asset *asset) noexcept { delete data_of<D>(*asset); };
        if (kept->reload) {
            all.reload = [](void *user, ab_asset *asset, const ab_asset *old) noexcept {
                asset->data = old->data;
                result<> taken = static_cast<hooks<D> *>(user)->reload(*asset, data_of<D>(*asset)->value);
                return taken ? AB_OK : taken.error().code;
            };
        }
        if (kept->reference_reloaded) {
            all.reference_reloaded = [](void *user, ab_asset *asset) noexcept {
                if (asset->data) static_cast<hooks<D> *>(user)->reference_reloaded(*asset, data_of<D>(*asset)->value);
            };
        }
        return detail::check(raw(), ab_register_hooks(raw(), type, &all));
    }

    // An asset of another type than T is an error.
    template <class T = void>
    result<handle<T>> load(ab_id id) const {
        ab_handle loaded = {};
        ab_result code = ab_load(raw(), id, &loaded);
        return detail::outcome<handle<T>>(raw(), code, nullptr, loaded);
    }

    template <class T = void>
    result<request<handle<T>>> load_async(ab_id id, int priority = 0) const {
        return start<handle<T>>(priority, [&](auto options, auto named) { return ab_load_async(raw(), id, options, named); });
    }

    // done runs inside update, or with AB_ERROR_CANCELLED as the store is destroyed.
    template <class T = void>
    result<ticket> load_then(ab_id id, std::common_type_t<std::function<void(result<handle<T>>)>> done, int priority = 0) const {
        return start(std::move(done), priority, [&](auto options, auto named) { return ab_load_async(raw(), id, options, named); });
    }

    result<> read_range(ab_id id, uint64_t offset, span<uint8_t> buffer) const {
        return detail::check(raw(), ab_read_range(raw(), id, {offset, buffer.size()}, buffer.data()));
    }

    // In these two, buffer must last until the request ends.
    result<request<void>> read_range_async(ab_id id, uint64_t offset, span<uint8_t> buffer, int priority = 0) const {
        return start<void>(priority, [&](auto options, auto named) {
            return ab_read_range_async(raw(), id, {offset, buffer.size()}, buffer.data(), options, named);
        });
    }

    result<ticket> read_range_then(ab_id id, uint64_t offset, span<uint8_t> buffer, std::function<void(result<>)> done,
                                   int priority = 0) const {
        return start(std::move(done), priority, [&](auto options, auto named) {
            return ab_read_range_async(raw(), id, {offset, buffer.size()}, buffer.data(), options, named);
        });
    }

    template <class T>
    result<view<T>> read_head(ab_id id) const {
        return view<T>::made([&](ab_view *head) { return ab_read_head(raw(), id, head); });
    }

    uint64_t update() const noexcept { return ab_update(raw()); }
    void frame_done(uint64_t frame) const noexcept { ab_frame_done(raw(), frame); }
    size_t collect() const noexcept { return ab_collect(raw()); }
    size_t trim(uint64_t budget) const noexcept { return ab_trim(raw(), budget); }
    uint64_t loaded_size() const noexcept { return ab_loaded_size(raw()); }

    // hears takes the place of the callbacks in options.
    result<> connect(ab_reload_options options, reload_listener hears = {}) {
        auto kept = std::make_shared<reload_listener>(std::move(hears));
        state_->kept.push_back(kept);
        options.user = kept.get();
        options.on_change = [](void *user, const ab_change *change) noexcept { tell(user, &reload_listener::on_change, *change); };
        options.on_errors = [](void *user, const char *text) noexcept { tell(user, &reload_listener::on_errors, text); };
        options.on_state = [](void *user, ab_reload_state now, const char *words) noexcept {
            tell(user, &reload_listener::on_state, now, words);
        };
        return detail::check(raw(), ab_reload_connect(raw(), &options));
    }

    void disconnect() const noexcept { ab_reload_disconnect(raw()); }
    ab_reload_state reload_state() const noexcept { return ab_reload_state_of(raw()); }

private:
    struct state {
        ab_store *raw = nullptr;
        std::vector<std::shared_ptr<void>> kept;  // what C points at until the store is destroyed
        ~state() { ab_store_destroy(raw); }
    };

    store() = default;

    template <class Key>
    result<ab_entry> found(ab_result (*look_up)(ab_store *, Key, ab_entry *), Key key) const {
        ab_entry entry = {};
        return detail::check(raw(), look_up(raw(), key, &entry), entry);
    }

    template <class D>
    static detail::hook_data<D> *data_of(const ab_asset &asset) noexcept {
        return static_cast<detail::hook_data<D> *>(static_cast<detail::tagged *>(asset.data));
    }

    template <class Callback, class... Arguments>
    static void tell(void *user, Callback reload_listener::*event, const Arguments &...arguments) {
        if (auto &callback = static_cast<reload_listener *>(user)->*event) callback(arguments...);
    }

    template <class R, class Call>
    result<request<R>> start(int priority, Call call) const {
        ab_request_options options = {};
        ab_request named = {};
        options.priority = priority;
        if (ab_result code = call(&options, &named)) return detail::failure(raw(), code);
        return request<R>(raw(), named);
    }

    template <class R, class Call>
    result<ticket> start(std::function<void(result<R>)> done, int priority, Call call) const {
        auto callback = std::make_unique<detail::on_done>([owner = raw(), done = std::move(done)](const ab_completion &c) {
            result<R> ended = detail::outcome<R>(owner, c.result, c.error, c.handle);
            if (done) done(std::move(ended));
        });
        ab_request_options options = {};
        ab_request named = {};
        options.priority = priority;
        options.user = callback.get();
        options.on_done = [](void *user, const ab_completion *completion) noexcept {
            (*std::unique_ptr<detail::on_done>(static_cast<detail::on_done *>(user)))(*completion);
        };
        if (ab_result code = call(&options, &named)) return detail::failure(raw(), code);
        return ticket(raw(), named, callback.release());
    }

    std::unique_ptr<state> state_;
};

}  // namespace abuild

#endif
