// Scopes that objects hold, and that end in any order.
#include "throws.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

namespace {

struct workspace {
    workspace(ebb_pool *pool, std::size_t count) : s(pool), ones(s.acquire<double>(count)) {
        std::fill(ones.begin(), ones.end(), 1);
    }
    double sum() const {
        return std::accumulate(ones.begin(), ones.end(), 0.0);
    }
    ebb::scope s;
    ebb::span<double> ones;
};

void scribble(ebb_pool *pool) {
    ebb::scope s(pool);
    ebb::span<double> sevens = s.acquire<double>(2000);
    std::fill(sevens.begin(), sevens.end(), 7);
}

std::unique_ptr<workspace> make_inside_a_block(ebb_pool *pool, ebb_array *temporary) {
    EBB_SCOPE_ON(s, pool);
    *temporary = ebb_ones(s, EBB_F64, 10);
    return std::make_unique<workspace>(pool, 100);
}

} // namespace

TEST(guard_that_replaces_an_older_one_keeps_its_arrays) {
    ebb_pool *pool = any_pool();
    for (int pass = 0; pass < 300; pass++) {
        auto work = std::make_unique<workspace>(pool, 100);
        const ebb_array old = work->s.acquire_array(EBB_F32, 3);
        work = std::make_unique<workspace>(pool, 200);
        scribble(pool);
        CHECK(work->sum() == 200 && !ebb_is_alive(old) && work->s.acquire<int>(5).data());
        work.reset();
        CHECK_EQUAL(used(pool), 0);
    }
}

TEST(guard_outlives_the_block_of_a_c_scope) {
    ebb_pool *pool = any_pool();
    ebb_array temporary;
    auto work = make_inside_a_block(pool, &temporary);
    scribble(pool);
    CHECK(work->sum() == 100 && !ebb_is_alive(temporary));
    work.reset();
    CHECK_EQUAL(used(pool), 0);
}

TEST(many_guards_end_in_any_order) {
    ebb_pool *pool = any_pool();
    for (const std::size_t stride : {1, 7, 199}) {
        std::vector<std::unique_ptr<workspace>> all;
        while (all.size() < 200)
            all.push_back(std::make_unique<workspace>(pool, 10));
        for (std::size_t i = 0; i < all.size(); i++) {
            CHECK_EQUAL(all[i * stride % all.size()]->sum(), 10);
            const ebb::scope passing(pool);
            all[i * stride % all.size()].reset();
            scribble(pool);
        }
        CHECK_EQUAL(used(pool), 0);
    }
}

TEST(guards_that_keep_replacing_each_other_are_refused_before_they_pile_up) {
    ebb_pool *pool = any_pool();
    auto work = std::make_unique<workspace>(pool, 128);
    const auto replace_often = [&] {
        for (int i = 0; i < 100; i++)
            work = std::make_unique<workspace>(pool, 128);
    };
    CHECK_THROWS(ebb::error, replace_often(), "a pool of its own");
    CHECK(work->sum() == 128 && used(pool) < 20 * KIB);
    work.reset();
    CHECK(used(pool) == 0 && workspace(pool, 3).sum() == 3);
}

TEST(guard_closes_a_scope_that_was_opened_by_hand_and_skipped) {
    ebb_pool *pool = any_pool();
    {
        ebb::scope s(pool);
        ebb_ones(ebb_checkpoint(pool), EBB_F32, 100);
    }
    CHECK_EQUAL(used(pool), 0);
}
