/* The part of os/pages.h that is the same on every system. */
#include "os/pages.h"

void ebb_pages_drop_within(void *start, size_t size) {
    uintptr_t first = ebb_round_up((uintptr_t)start, ebb_os_page_size());
    uintptr_t end = ebb_round_down((uintptr_t)start + size, ebb_os_page_size());
    if (first < end)
        ebb_pages_drop((char *)first, end - first);
}

/* A page that the system says nothing of counts as resident. */
static void ask_and_visit(char *start, size_t size, ebb_pages_visitor *visit, void *context) {
    unsigned char states[EBB_MOST_PAGES_ASKED];
    size_t page = ebb_os_page_size();
    size_t run_start = 0;
    for (size_t done = 0, step; done < size; done += step) {
        /* qemu-user writes a state for each 4 KiB, whatever size of page it emulates. */
        step = ebb_smaller(size - done, sizeof states * 4 * EBB_KIB);
        if (!ebb_pages_find_resident(start + done, step, states))
            continue;
        for (size_t i = 0, at = done; at < done + step; i++, at += page) {
            if (states[i] & 1U)
                continue;
            if (at > run_start)
                visit(start + run_start, at - run_start, context);
            run_start = at + page;
        }
    }
    if (size > run_start)
        visit(start + run_start, size - run_start, context);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a visitor. */
static void add_size(char *start, size_t size, void *total) {
    (void)start;
    *(size_t *)total += size;
}

void ebb_pages_visit_resident(char *start, size_t size, ebb_pages_visitor *visit, void *context) {
    if (EBB_CAN_DISCARD_PAGES)
        ask_and_visit(start, size, visit, context);
    else if (size > 0)
        visit(start, size, context);
}

size_t ebb_pages_resident(const char *start, size_t size) {
    return EBB_CAN_DISCARD_PAGES ? ebb_pages_measure_resident(start, size) : size;
}

size_t ebb_pages_measure_resident(const char *start, size_t size) {
    size_t total = 0;
    ask_and_visit((char *)start, size, add_size, &total);
    return total;
}
