// IDs, results and spans. Include abuild.hpp, not this.
#ifndef ABUILD_CPP_VALUES_HPP
#define ABUILD_CPP_VALUES_HPP

#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "abuild.h"

// A studio's generated header adds an overload for each of its types.
#define AB_DEFINE_TYPE_OF(name, NAME) \
    static inline const ab_asset_type *ab_type_of(const ab_##name *) { return ab_type_of_##name(); }
AB_BUILTIN_TYPES(AB_DEFINE_TYPE_OF)
#undef AB_DEFINE_TYPE_OF

namespace abuild {

// The ID of an asset's full name, such as "levels/sky.png".
constexpr ab_id id_of(std::string_view name) noexcept {
    ab_id id = 0xcbf29ce484222325u;
    for (char c : name) id = (id ^ static_cast<unsigned char>(c)) * 0x100000001b3u;
    return id;
}

inline namespace literals {
constexpr ab_id operator""_id(const char *name, size_t size) noexcept { return id_of({name, size}); }
}  // namespace literals

inline std::optional<ab_guid> parse_guid(const char *digits) noexcept {
    ab_guid guid;
    if (ab_guid_parse(digits, &guid) != AB_OK) return std::nullopt;
    return guid;
}

struct error {
    ab_result code = AB_OK;
    std::string message;
};

// A value or an error, with the members of std::expected that need no exceptions.
template <class T = void>
class [[nodiscard]] result {
public:
    result(T value) : value_(std::move(value)) {}
    result(abuild::error failure) : error_(std::move(failure)) {}

    explicit operator bool() const noexcept { return value_.has_value(); }
    const abuild::error &error() const noexcept { return error_; }

    // These need a value.
    T &operator*() & noexcept { return *value_; }
    const T &operator*() const & noexcept { return *value_; }
    T operator*() && { return std::move(*value_); }
    T *operator->() noexcept { return &*value_; }
    const T *operator->() const noexcept { return &*value_; }

private:
    std::optional<T> value_;
    abuild::error error_;
};

template <>
class [[nodiscard]] result<void> {
public:
    result() = default;
    result(abuild::error failure) : error_(std::move(failure)) {}

    explicit operator bool() const noexcept { return error_.code == AB_OK; }
    const abuild::error &error() const noexcept { return error_; }

private:
    abuild::error error_;
};

// Items in a row, as std::span. It takes an array or a vector, or what an accessor
// gives: span(ab_texture_mips(texture), texture->mips.count).
template <class T>
class span {
public:
    constexpr span() noexcept = default;
    constexpr span(T *data, size_t size) noexcept : data_(data), size_(size) {}
    template <class Items, class Item = std::remove_pointer_t<decltype(std::data(std::declval<Items &>()))>,
              class = std::enable_if_t<std::is_same_v<const Item, const T> && std::is_convertible_v<Item *, T *>>>
    constexpr span(Items &&items) noexcept : data_(std::data(items)), size_(std::size(items)) {}

    constexpr T *data() const noexcept { return data_; }
    constexpr size_t size() const noexcept { return size_; }
    constexpr bool empty() const noexcept { return size_ == 0; }
    constexpr T *begin() const noexcept { return data_; }
    constexpr T *end() const noexcept { return data_ + size_; }
    constexpr T &operator[](size_t index) const noexcept { return data_[index]; }

private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

namespace detail {

template <class T>
const ab_asset_type *type_of() noexcept {
    return ab_type_of(static_cast<const T *>(nullptr));
}

inline error failure(const ab_store *store, ab_result code) { return {code, ab_store_error(store)}; }

inline result<> check(const ab_store *store, ab_result code) {
    if (code != AB_OK) return failure(store, code);
    return {};
}

// value is a reference, since the call that gives code is what fills it.
template <class T>
result<T> check(const ab_store *store, ab_result code, const T &value) {
    if (code != AB_OK) return failure(store, code);
    return value;
}

}  // namespace detail
}  // namespace abuild

#endif
