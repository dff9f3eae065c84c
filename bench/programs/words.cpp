// Only small allocations: strings and the nodes of maps, made and freed all the time.
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

int main() {
    std::minstd_rand random(1);
    std::size_t total = 0;
    for (int round = 0; round < 2500; round++) {
        std::map<std::string, std::vector<int>> places;
        for (int i = 0; i < 1000; i++)
            places["a word of some length " + std::to_string(random() % 300)].push_back(i);
        total += places.size();
    }
    std::printf("%zu\n", total);
}
