// The errors, spans and scopes that <ebbpool.hpp> declares. A call site is put into words only once
// the inline path has declined.
#ifndef EBBPOOL_INTERNAL_DEFINITIONS_HPP
#define EBBPOOL_INTERNAL_DEFINITIONS_HPP

#include <charconv>

namespace ebb {

inline error::error(ebb_status status, const std::string &message)
    : std::runtime_error(message), status_(status) {
}

inline ebb_status error::status() const noexcept {
    return status_;
}

// The member is only a text that copies without throwing.
// NOLINTNEXTLINE(bugprone-throw-keyword-missing)
inline bad_alloc::bad_alloc(const std::string &message) : message_(message) {
}

inline const char *bad_alloc::what() const noexcept {
    return message_.what();
}

namespace internal {

[[noreturn, gnu::cold]] inline void throw_last_error() {
    throw error(ebb_last_status(), ebb_last_error());
}

// "file:line", without the start of a very long path.
struct site_text {
    explicit site_text(site where) {
        std::size_t length = std::strlen(where.file);
        std::size_t kept = length < 200 ? length : 200;
        std::memcpy(chars, where.file + length - kept, kept);
        chars[kept] = ':';
        *std::to_chars(chars + kept + 1, chars + sizeof chars - 1, where.line).ptr = '\0';
    }
    char chars[216];
};

[[gnu::noinline]] inline ebb_scope open_slowly(ebb_pool *pool, bool is_local, site where) {
    return ebb_internal_begin_guard(check(ebb_internal_try_open_slowly(
        is_local ? ebb_local_pool("cpu") : pool, where.is_pooled, site_text(where).chars)));
}

inline ebb_scope open(ebb_pool *pool, bool is_local, site where) {
    if (EBB_INTERNAL_LIKELY(where.is_pooled && (is_local ? ebb_internal_has_batch(pool)
                                                         : ebb_internal_can_push(pool))))
        return ebb_internal_begin_guard(ebb_internal_push(pool));
    return open_slowly(pool, is_local, where);
}

[[gnu::noinline]] inline void *try_new_slowly(ebb_scope scope, ebb_dtype dtype, std::size_t count,
                                              site where) {
    return ebb_internal_new_slowly(scope, dtype, count, EBB_INTERNAL_TRY, site_text(where).chars);
}

inline void *try_new(ebb_scope scope, ebb_dtype dtype, std::size_t count, site where) {
    std::uintptr_t start;
    if (ebb_internal_alignment(dtype) <= EBB_INTERNAL_CPU_ALIGNMENT &&
        ebb_internal_bump(scope, ebb_internal_clamped_bytes(count, ebb_internal_size(dtype)),
                          &start))
        return reinterpret_cast<void *>(start);
    return try_new_slowly(scope, dtype, count, where);
}

[[gnu::noinline]] inline ebb_array acquire_slowly(ebb_scope scope, ebb_dtype dtype, int rank,
                                                  const std::int64_t *dims,
                                                  ebb_internal_intent intent, const void *where) {
    return check(ebb_internal_acquire_slowly(scope, dtype, rank, dims, intent,
                                             site_text(*static_cast<const site *>(where)).chars));
}

} // namespace internal

inline void check(ebb_status status) {
    if (status != EBB_OK)
        throw error(status, ebb_last_error());
}

inline ebb_array check(const ebb_array &array) {
    check(array.internal_lifetime);
    return array;
}

inline ebb_scope check(ebb_scope opened) {
    check(opened.pool);
    return opened;
}

template <class T> T *check(T *pointer) {
    if (!pointer)
        internal::throw_last_error();
    return pointer;
}

inline void throw_on_error() {
    ebb_set_error_handler(
        [](ebb_status status, const char *message, void *) { throw error(status, message); },
        nullptr);
}

// clang-format off
template <class T> EBB_INTERNAL_ANYWHERE span<T>::span(T *data, std::size_t size) : data_(data), size_(size) {}
template <class T> template <class U, class> EBB_INTERNAL_ANYWHERE span<T>::span(span<U> other) : span(other.data(), other.size()) {}
template <class T> EBB_INTERNAL_ANYWHERE T *span<T>::data() const { return data_; }
template <class T> EBB_INTERNAL_ANYWHERE std::size_t span<T>::size() const { return size_; }
template <class T> EBB_INTERNAL_ANYWHERE bool span<T>::empty() const { return size_ == 0; }
template <class T> EBB_INTERNAL_ANYWHERE T *span<T>::begin() const { return data_; }
template <class T> EBB_INTERNAL_ANYWHERE T *span<T>::end() const { return data_ + size_; }
template <class T> EBB_INTERNAL_ANYWHERE T &span<T>::operator[](std::size_t index) const { return data_[index]; }
// clang-format on

template <class T> span<T> host_span(const ebb_array &array) {
    auto require = [](bool holds, ebb_status status, const char *reason) {
        if (!holds)
            throw error(status, std::string("cannot make a span of an array: ") + reason);
    };
    require(ebb_is_alive(array), EBB_ERROR_LIFETIME, "it is null, or has died");
    require(array.dtype == EBB_DTYPE_OF(T), EBB_ERROR_ARGUMENT, "its elements are of another type");
    require(std::is_const_v<T> || ebb_internal_is_usable(&array, true), EBB_ERROR_ARGUMENT,
            "it is read-only. Ask for const elements");
    require(ebb_is_contiguous(array), EBB_ERROR_ARGUMENT, "it is not contiguous. Copy it first");
    require(array.data, EBB_ERROR_UNSUPPORTED, "the host cannot address it. Use ebb_download");
    check(ebb_stream_wait(ebb_array_stream(array)));
    return {static_cast<T *>(array.data), static_cast<std::size_t>(ebb_length(array))};
}

inline scope::scope(internal::site where)
    : ebb_scope(internal::open(ebb_internal_get_cpu_pool(), true, where)) {
}

inline scope::scope(const char *device, internal::site where)
    : scope(check(ebb_local_pool(device)), where) {
}

inline scope::scope(ebb_pool *on, internal::site where)
    : ebb_scope(internal::open(on, false, where)) {
}

inline scope::~scope() {
    ebb_internal_end_guard(*this);
}

inline scope scope::scratch(internal::site where) const {
    return scope(ebb_pool_twin(pool), where);
}

template <class T> span<T> scope::acquire(std::size_t count, internal::site where) const & {
    static_assert(std::is_trivially_copyable_v<T>,
                  "a scope runs no constructor or destructor. Use a container on its resource()");
#ifdef EBB_LINT
    return {ebb_new(*this, T, count), count};
#endif
    return {static_cast<T *>(check(internal::try_new(*this, EBB_DTYPE_OF(T), count, where))),
            count};
}

template <class T>
span<T> scope::resize(span<T> newest, std::size_t count, internal::site where) const & {
    return {static_cast<T *>(check(ebb_internal_renew(*this, newest.data(), EBB_DTYPE_OF(T),
                                                      newest.size(), count, EBB_INTERNAL_TRY,
                                                      internal::site_text(where).chars))),
            count};
}

template <class... Dims>
ebb_array scope::acquire_array(internal::dtype_at dtype, Dims... dims) const & {
    static_assert((std::is_integral_v<Dims> && ...), "dims are integers");
    const std::int64_t list[] = {static_cast<std::int64_t>(dims)..., 0};
#ifdef EBB_LINT
    return ebb_acquire_nd(*this, dtype.dtype, sizeof...(Dims), list);
#endif
    return ebb_internal_acquire_or(*this, dtype.dtype, sizeof...(Dims), list, EBB_INTERNAL_TRY,
                                   &dtype.where, internal::acquire_slowly);
}

} // namespace ebb

#ifdef __cpp_lib_ranges // So that a std::span can be made from one that a call has returned.
template <class T> inline constexpr bool std::ranges::enable_borrowed_range<ebb::span<T>> = true;
#endif

#endif
