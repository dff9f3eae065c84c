/* The face does end a process that breaks one of Metal's rules. */
#include "backends/metal/messages.h"

static void *queue;

static void *new_batch(void) {
    queue = new_queue_on("metal");
    open_pool();
    return ask(queue, "commandBuffer");
}

static void set_bytes(unsigned long length, unsigned long slot) {
    static const char bytes[4096];
    void *encoder = ask(new_batch(), "computeCommandEncoder");
    ((void (*)(void *, void *, const void *, unsigned long, unsigned long))runtime("objc_msgSend"))(
        encoder, SELECTOR("setBytes:length:atIndex:"), bytes, length, slot);
}

static void send_unknown_selector(void) {
    ask(new_batch(), "comit");
}

static void blit_half_a_word(void) {
    fill_natively(new_queue_on("metal"), ebb_array_create("metal", EBB_U8, 6), 0);
}

static void open_second_encoder(void) {
    void *batch = new_batch();
    ask(batch, "blitCommandEncoder");
    ask(batch, "computeCommandEncoder");
}

static void use_32nd_slot(void) {
    set_bytes(4, 31);
}

static void inline_too_much(void) {
    set_bytes(4096, 0);
}

static void take_65th_command_buffer(void) {
    new_batch();
    for (int i = 0; i < 64; i++)
        ask(queue, "commandBuffer");
}

static void release_twice(void) {
    queue = new_queue_on("metal");
    ask(queue, "release");
    ask(queue, "release");
}

static void go_without_a_pool(void) {
    ask(new_queue_on("metal"), "commandBuffer");
}

TEST(face_rejects_what_metal_forbids) {
    static const struct {
        void (*run)(void);
        const char *message;
    } cases[] = {{send_unknown_selector, "does not know the selector comit"},
                 {blit_half_a_word, "multiples of 4"},
                 {open_second_encoder, "with an encoder open"},
                 {use_32nd_slot, "no slot 31"},
                 {inline_too_much, "fewer than 4096"},
                 {take_65th_command_buffer, "65th"},
                 {release_twice, "a dead MTLCommandQueue"},
                 {go_without_a_pool, "no pool"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(run_in_child(cases[i].run, false) != 0);
        CHECK_CONTAINS(child_output, cases[i].message);
    }
}
