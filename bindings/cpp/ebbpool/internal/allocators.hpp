// The memory resources and the allocators that <ebbpool.hpp> declares.
#ifndef EBBPOOL_INTERNAL_ALLOCATORS_HPP
#define EBBPOOL_INTERNAL_ALLOCATORS_HPP

namespace ebb {

namespace internal {

inline void *check_memory(void *memory) {
    if (!memory && (ebb_last_status() == EBB_ERROR_MEMORY || ebb_last_status() == EBB_ERROR_LIMIT))
        throw bad_alloc(ebb_last_error());
    return check(memory);
}

inline void require_cpu(const ebb_stream *stream) {
    std::string device = ebb_stream_device(stream);
    if (device != "cpu")
        throw error(EBB_ERROR_UNSUPPORTED, "cannot make a memory resource or an allocator on " +
                                               device + ": a container needs the CPU's memory");
}

inline ebb_scope on_cpu(ebb_scope scope) {
    if (scope.pool && scope.pool != ebb_internal_get_cpu_pool())
        require_cpu(ebb_pool_stream(scope.pool));
    return scope;
}

inline ebb_cache *on_cpu(ebb_cache *cache) {
    if (!cache)
        throw error(EBB_ERROR_ARGUMENT,
                    std::string("the cache is NULL. The last failure on this thread was: ") +
                        ebb_last_error());
    require_cpu(ebb_cache_stream(cache));
    return cache;
}

// C++ wants a pointer of its own even for no bytes.
inline void *allocate_in(ebb_scope scope, std::size_t bytes, std::size_t alignment, site where) {
    bytes += bytes == 0;
    if (alignment <= EBB_INTERNAL_CPU_ALIGNMENT)
        return check_memory(try_new(scope, EBB_U8, bytes, where));
    return check_memory(try_new_slowly(scope, ebb_dtype_opaque(alignment, alignment),
                                       bytes / alignment + (bytes % alignment != 0), where));
}

template <class T> std::size_t bytes_of(std::size_t count) {
    constexpr std::size_t size =
        sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    if (count > EBB_INTERNAL_MAX_BYTES / size)
        throw std::bad_array_new_length();
    return count * size;
}

inline scope_resource::scope_resource(ebb_scope scope, site where)
    : scope_(on_cpu(scope)), where_(where) {
}

inline void *scope_resource::do_allocate(std::size_t bytes, std::size_t alignment) {
    return allocate_in(scope_, bytes, alignment, where_);
}

} // namespace internal

inline std::pmr::memory_resource *scope::resource(internal::site where) const & {
    return resource_ ? &*resource_ : &resource_.emplace(*this, where);
}

inline cache_resource::cache_resource() : cache_(check(ebb_global_cache("cpu"))) {
}

inline cache_resource::cache_resource(ebb_cache *cache) : cache_(internal::on_cpu(cache)) {
}

inline ebb_cache *cache_resource::cache() const noexcept {
    return cache_;
}

inline void *cache_resource::do_allocate(std::size_t bytes, std::size_t alignment) {
    return internal::check_memory(ebb_cache_aligned_alloc(cache_, alignment, bytes));
}

inline void cache_resource::do_deallocate(void *memory, std::size_t, std::size_t) {
    ebb_cache_free(cache_, memory);
}

inline bool cache_resource::do_is_equal(const memory_resource &other) const noexcept {
#ifdef __cpp_rtti
    const auto *peer = dynamic_cast<const cache_resource *>(&other);
    return peer && peer->cache_ == cache_;
#else
    return this == &other;
#endif
}

template <class T>
scope_allocator<T>::scope_allocator(const ebb_scope &from, internal::site where)
    : scope_(internal::on_cpu(from)), where_(where) {
}

template <class T>
template <class U>
scope_allocator<T>::scope_allocator(const scope_allocator<U> &other) noexcept
    : scope_(other.scope_), where_(other.where_) {
}

template <class T> T *scope_allocator<T>::allocate(std::size_t count) {
    return static_cast<T *>(
        internal::allocate_in(scope_, internal::bytes_of<T>(count), alignof(T), where_));
}

template <class T> void scope_allocator<T>::deallocate(T *, std::size_t) noexcept {
}

template <class T>
template <class U>
bool scope_allocator<T>::operator==(const scope_allocator<U> &other) const noexcept {
    return scope_.pool == other.scope_.pool &&
           scope_.internal_generation == other.scope_.internal_generation;
}

template <class T>
template <class U>
bool scope_allocator<T>::operator!=(const scope_allocator<U> &other) const noexcept {
    return !(*this == other);
}

template <class T> cache_allocator<T>::cache_allocator() : cache_(check(ebb_global_cache("cpu"))) {
}

template <class T>
cache_allocator<T>::cache_allocator(ebb_cache *cache) : cache_(internal::on_cpu(cache)) {
}

template <class T>
template <class U>
cache_allocator<T>::cache_allocator(const cache_allocator<U> &other) noexcept
    : cache_(other.cache()) {
}

template <class T> ebb_cache *cache_allocator<T>::cache() const noexcept {
    return cache_;
}

template <class T> T *cache_allocator<T>::allocate(std::size_t count) {
    return static_cast<T *>(internal::check_memory(
        ebb_cache_aligned_alloc(cache_, alignof(T), internal::bytes_of<T>(count))));
}

template <class T> void cache_allocator<T>::deallocate(T *memory, std::size_t) noexcept {
    ebb_cache_free(cache_, memory);
}

template <class T>
template <class U>
bool cache_allocator<T>::operator==(const cache_allocator<U> &other) const noexcept {
    return cache_ == other.cache();
}

template <class T>
template <class U>
bool cache_allocator<T>::operator!=(const cache_allocator<U> &other) const noexcept {
    return !(*this == other);
}

} // namespace ebb

#endif
