/* ebbpool for C++17: scopes as guards, typed spans, allocators, std::pmr, and exceptions.
 *
 *     void step(std::size_t n) {
 *         ebb::scope s;
 *         ebb::span<double> k1 = s.acquire<double>(n);
 *         std::pmr::vector<int> pivots(n, s.resource());
 *     }                                       // rewound, also by an exception
 *
 * What is declared here throws where C would abort. All of the C interface works beside it. */
#ifndef EBBPOOL_HPP
#define EBBPOOL_HPP

#if __cplusplus < 201703L
#error "<ebbpool.hpp> needs C++17"
#endif

#include <ebbpool.h>

#include <cstddef>
#include <cstring>
#include <memory_resource>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#ifdef __CUDACC__
#define EBB_INTERNAL_ANYWHERE __host__ __device__
#else
#define EBB_INTERNAL_ANYWHERE
#endif

namespace ebb {

namespace internal {

// As a default argument, it describes the caller.
struct site {
    explicit site(const char *in = __builtin_FILE(), int at = __builtin_LINE(),
                  bool pools = EBB_INTERNAL_POOLED)
        : file(in), line(at), is_pooled(pools) {
    }
    const char *file;
    int line;
    bool is_pooled;
};

// For a call whose last arguments leave no place for a default one.
struct dtype_at {
    dtype_at(ebb_dtype type, site at = site()) : dtype(type), where(at) {
    }
    ebb_dtype dtype;
    site where;
};

class scope_resource final : public std::pmr::memory_resource {
  public:
    scope_resource(ebb_scope scope, site where);

  private:
    void *do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void *, std::size_t, std::size_t) override {
    }
    bool do_is_equal(const memory_resource &other) const noexcept override {
        return this == &other;
    }

    ebb_scope scope_;
    site where_;
};

} // namespace internal

/** A failure, with the message of ebb_last_error. */
class error : public std::runtime_error {
  public:
    error(ebb_status status, const std::string &message);
    ebb_status status() const noexcept;

  private:
    ebb_status status_;
};

/** What the allocators and memory resources throw when they run out, as containers expect. */
class bad_alloc : public std::bad_alloc {
  public:
    explicit bad_alloc(const std::string &message);
    const char *what() const noexcept override;

  private:
    std::runtime_error message_;
};

/** Throws if a C call has failed. Else gives the result back. */
inline void check(ebb_status status);
inline ebb_array check(const ebb_array &array);
inline ebb_scope check(ebb_scope opened);
template <class T> T *check(T *pointer);

/** Makes the C calls that would abort throw ebb::error instead, in the whole process. Damage that
 *  mode check finds in a scope's destructor still ends the program. */
inline void throw_on_error();

/** Contiguous elements that it does not own. A CUDA kernel can take one by value. */
template <class T> class span {
  public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using iterator = T *;

    span() = default;
    EBB_INTERNAL_ANYWHERE span(T *data, std::size_t size);
    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    EBB_INTERNAL_ANYWHERE span(span<U> other);

    EBB_INTERNAL_ANYWHERE T *data() const;
    EBB_INTERNAL_ANYWHERE std::size_t size() const;
    EBB_INTERNAL_ANYWHERE bool empty() const;
    EBB_INTERNAL_ANYWHERE T *begin() const;
    EBB_INTERNAL_ANYWHERE T *end() const;
    EBB_INTERNAL_ANYWHERE T &operator[](std::size_t index) const;

  private:
    T *data_ = nullptr;
    std::size_t size_ = 0;
};

/** As ebb_host_pointer, for a contiguous array of that type. Waits. */
template <class T> span<T> host_span(const ebb_array &array);

/** Open from its construction to its destruction, or to an earlier ebb_rewind. It is an ebb_scope,
 *  so every C call takes it. If it ends before a newer one, that one keeps its arrays. */
class scope : public ebb_scope {
  public:
    /** On this thread's CPU pool, its pool on a device, or any pool. */
    explicit scope(internal::site where = internal::site());
    explicit scope(const char *device, internal::site where = internal::site());
    explicit scope(ebb_pool *on, internal::site where = internal::site());
    ~scope();
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    /** As EBB_SCRATCH: a scope on the twin stack, so that this one can still acquire. */
    [[nodiscard]] scope scratch(internal::site where = internal::site()) const;

    /** As ebb_new. No constructor or destructor runs, so T is trivially copyable. */
    template <class T>
    span<T> acquire(std::size_t count, internal::site where = internal::site()) const &;

    /** As ebb_renew, for the newest span. Use the result from then on. */
    template <class T>
    [[nodiscard]] span<T> resize(span<T> newest, std::size_t count,
                                 internal::site where = internal::site()) const &;

    /** As ebb_acquire. */
    template <class... Dims>
    ebb_array acquire_array(internal::dtype_at dtype, Dims... dims) const &;

    /** For containers that end before the scope does, on the CPU. It allocates only while the scope
     *  is the innermost, and frees nothing until that closes. */
    std::pmr::memory_resource *resource(internal::site where = internal::site()) const &;

    /** A temporary scope would take the memory with it. */
    template <class T> void acquire(std::size_t count) const && = delete;
    template <class... Dims>
    void acquire_array(internal::dtype_at dtype, Dims... dims) const && = delete;
    void resource() const && = delete;

#ifdef EBB_LINT
    mutable ebb_internal_lint_memory memory_of_scope{*this};
#endif

  private:
    mutable std::optional<internal::scope_resource> resource_;
};

/** For containers that grow, shrink and end in any order, on any thread. It does not own the cache,
 *  which is on the CPU. The default is the global one. */
class cache_resource final : public std::pmr::memory_resource {
  public:
    cache_resource();
    explicit cache_resource(ebb_cache *cache);
    ebb_cache *cache() const noexcept;

  private:
    void *do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void *memory, std::size_t, std::size_t) override;
    bool do_is_equal(const memory_resource &other) const noexcept override;

    ebb_cache *cache_;
};

/** As scope::resource, for a container that takes an allocator type: `std::vector<int,
 *  ebb::scope_allocator<int>> v(n, s)`. A container keeps its own when it is assigned to. */
template <class T> class scope_allocator {
  public:
    using value_type = T;

    scope_allocator(const ebb_scope &from, internal::site where = internal::site());
    scope_allocator(const scope &&temporary) = delete;
    template <class U> scope_allocator(const scope_allocator<U> &other) noexcept;

    T *allocate(std::size_t count);
    void deallocate(T *memory, std::size_t count) noexcept;
    template <class U> bool operator==(const scope_allocator<U> &other) const noexcept;
    template <class U> bool operator!=(const scope_allocator<U> &other) const noexcept;

  private:
    template <class U> friend class scope_allocator;
    ebb_scope scope_;
    internal::site where_;
};

/** As cache_resource, for a container that takes an allocator type. It goes with the elements when
 *  a container is moved or swapped. */
template <class T> class cache_allocator {
  public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    cache_allocator();
    explicit cache_allocator(ebb_cache *cache);
    template <class U> cache_allocator(const cache_allocator<U> &other) noexcept;
    ebb_cache *cache() const noexcept;

    T *allocate(std::size_t count);
    void deallocate(T *memory, std::size_t count) noexcept;
    template <class U> bool operator==(const cache_allocator<U> &other) const noexcept;
    template <class U> bool operator!=(const cache_allocator<U> &other) const noexcept;

  private:
    ebb_cache *cache_;
};

} // namespace ebb

#include <ebbpool/internal/definitions.hpp>

#include <ebbpool/internal/allocators.hpp>

#endif
