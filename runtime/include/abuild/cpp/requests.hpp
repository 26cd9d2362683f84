// Work in the background, and a level's cells. Include abuild.hpp, not this.
#ifndef ABUILD_CPP_REQUESTS_HPP
#define ABUILD_CPP_REQUESTS_HPP

#include <functional>
#include <vector>

#include "assets.hpp"

namespace abuild {
namespace detail {

// How a request for a handle<T>, or with void for a range, makes its result.
template <class R>
result<R> outcome(ab_store *store, ab_result code, const char *message, [[maybe_unused]] ab_handle raw) {
    if (code != AB_OK) return error{code, message ? message : ab_store_error(store)};
    if constexpr (std::is_void_v<R>) {
        return {};
    } else {
        return R::adopt(store, raw);
    }
}

using on_done = std::function<void(const ab_completion &)>;

}  // namespace detail

// A load of a handle<T>, or with void the read of a range. Destroying it cancels it, and
// it must not outlive its store.
template <class R>
class [[nodiscard]] request {
public:
    request(request &&other) noexcept : store_(other.store_), raw_(std::exchange(other.raw_, {})) {}
    request &operator=(request &&other) noexcept {
        std::swap(store_, other.store_);
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~request() { ab_cancel(store_, raw_); }

    // The result, once: until then nothing, and after it an error.
    std::optional<result<R>> poll() {
        ab_handle raw = {};
        ab_result code = ab_poll(store_, raw_, &raw);
        if (code == AB_ERROR_PENDING) return std::nullopt;
        return detail::outcome<R>(store_, code, nullptr, raw);
    }

    result<R> wait() {
        ab_handle raw = {};
        ab_result code = ab_wait(store_, raw_, &raw);
        return detail::outcome<R>(store_, code, nullptr, raw);
    }

    void prioritize(int priority) noexcept { ab_prioritize(store_, raw_, priority); }

private:
    friend class store;

    request(ab_store *store, ab_request raw) noexcept : store_(store), raw_(raw) {}

    ab_store *store_;
    ab_request raw_;
};

// Names a request that has a callback, and need not be kept.
class ticket {
public:
    // Returns whether the callback was kept from running.
    bool cancel() noexcept {
        if (ab_cancel(store_, raw_) != AB_OK) return false;
        delete callback_;
        return true;
    }

    void prioritize(int priority) noexcept { ab_prioritize(store_, raw_, priority); }

private:
    friend class store;

    ticket(ab_store *store, ab_request raw, detail::on_done *callback) noexcept
        : store_(store), raw_(raw), callback_(callback) {}

    ab_store *store_;
    ab_request raw_;
    detail::on_done *callback_;  // deleted by whatever ends the request, which happens once
};

// Loads a level's cells around a point that moves. It must not outlive its store.
class streamer {
public:
    // Either may be empty. handle<ab_prefab>::retain keeps a cell's entities.
    struct listener {
        std::function<void(const ab_cell &)> on_arrive, on_leave;
    };

    static result<streamer> create(const handle<ab_level> &level, listener hears = {}, int priority = 0) {
        if (!level) return error{AB_ERROR_ARGUMENT, "the handle is empty"};
        streamer made;
        made.state_.reset(new state{level.owner(), std::move(hears), nullptr});
        ab_streamer_options options = {};
        options.on_arrive = tell<&listener::on_arrive>;
        options.on_leave = tell<&listener::on_leave>;
        options.user = &made.state_->hears;
        options.priority = priority;
        if (ab_result code = ab_streamer_create(level.owner(), level.raw(), &options, &made.state_->raw)) {
            return detail::failure(level.owner(), code);
        }
        return made;
    }

    // Call this once a frame, after update.
    result<> move(float x, float z, float radius) { return detail::check(state_->store, ab_streamer_move(state_->raw, x, z, radius)); }
    result<> wait() { return detail::check(state_->store, ab_streamer_wait(state_->raw)); }
    size_t pending() const noexcept { return ab_streamer_pending(state_->raw); }

    std::vector<ab_cell> cells() const {
        std::vector<ab_cell> all(ab_streamer_cells(state_->raw, nullptr, 0));
        ab_streamer_cells(state_->raw, all.data(), all.size());
        return all;
    }

private:
    struct state {
        ab_store *store;
        listener hears;
        ab_streamer *raw;
        ~state() { ab_streamer_destroy(raw); }
    };

    streamer() = default;

    template <std::function<void(const ab_cell &)> listener::*Event>
    static void tell(void *user, const ab_cell *cell) noexcept {
        if (auto &callback = static_cast<listener *>(user)->*Event) callback(*cell);
    }

    std::unique_ptr<state> state_;
};

}  // namespace abuild

#endif
