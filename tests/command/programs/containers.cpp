// C++ whose profile is known. glibc gives every allocation of this size new pages.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <memory>
#include <vector>

constexpr std::size_t large = 33 << 20;

struct alignas(4096) page {
    char bytes[4096];
};

namespace solver {

template <class T> T smooth(T seed) {
    std::vector<T> work(large / sizeof(T), seed); // site: vector
    return *std::max_element(work.begin(), work.begin() + 1000);
}

} // namespace solver

int main() {
    std::deque<std::unique_ptr<page[]>> history;
    double total = 0;
    for (int pass = 0; pass < 10; pass++) {
        total += solver::smooth(1.0 * pass);
        history.emplace_back(new page[large / sizeof(page)]); // site: history
        std::fill_n(history.back().get(), 3000, page{{1}});
        total += static_cast<double>(reinterpret_cast<std::size_t>(history.back().get()) % 4096);
        if (history.size() > 2)
            history.pop_front();
    }
    std::printf("%g\n", total);
}
