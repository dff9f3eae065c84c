#include "backends/metal/objc.h"

#include "base/library.h"

#define FRAMEWORK(name) "/System/Library/Frameworks/" name ".framework/" name

ebb_objc_runtime ebb_objc;

static ebb_status load(const char *file, const ebb_symbol *symbols) {
    return ebb_load_library((const char *const[]){file, NULL}, symbols, "Metal needs macOS");
}

ebb_status ebb_objc_load(void) {
    objc_id (*find_class)(const char *);
    objc_sel (*find_selector)(const char *);
    const ebb_symbol runtime[] = {{"objc_msgSend", &ebb_objc.send},
                                  {"_NSConcreteStackBlock", &ebb_objc.stack_block_class},
                                  {"objc_storeWeak", &ebb_objc.store_weak},
                                  {"objc_loadWeakRetained", &ebb_objc.load_weak_retained},
                                  {"objc_getClass", &find_class},
                                  {"sel_registerName", &find_selector},
                                  {NULL, NULL}};
    const ebb_symbol metal[] = {{"MTLCreateSystemDefaultDevice", &ebb_objc.default_device},
                                {"MTLCopyAllDevices", &ebb_objc.all_devices},
                                {NULL, NULL}};
    const ebb_symbol none[] = {{NULL, NULL}};
    EBB_TRY(load("/usr/lib/libobjc.A.dylib", runtime));
    EBB_TRY(load(FRAMEWORK("Foundation"), none));
    EBB_TRY(load(FRAMEWORK("CoreGraphics"), none)); /* Or else there is no default device. */
    EBB_TRY(load(FRAMEWORK("Metal"), metal));

#define REGISTER(result, name, selector, ...) ebb_objc.selectors.name = find_selector(selector);
    EBB_SELECTORS(REGISTER)
    ebb_objc.pool_class = find_class("NSAutoreleasePool");
    ebb_objc.string_class = find_class("NSString");
    ebb_objc.options_class = find_class("MTLCompileOptions");
    ebb_objc.listener_class = find_class("MTLSharedEventListener");
    if (ebb_objc.pool_class && ebb_objc.string_class && ebb_objc.options_class &&
        ebb_objc.listener_class)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_UNAVAILABLE, "the system's frameworks lack a class. Update macOS");
}

struct objc_block_descriptor {
    unsigned long reserved;
    unsigned long size;
};

objc_block ebb_objc_block(void (*invoke)(const objc_block *, objc_id), void *captured) {
    static const struct objc_block_descriptor descriptor = {.size = sizeof(objc_block)};
    return (objc_block){.block_class = ebb_objc.stack_block_class,
                        .invoke = invoke,
                        .descriptor = &descriptor,
                        .captured = captured};
}

objc_id ebb_objc_new_string(const char *text) {
    return SEND(ASK(ebb_objc.string_class, alloc), init_string, text, EBB_NS_UTF8);
}

const char *ebb_objc_error_text(objc_id error) {
    const char *text = ASK(ASK(error, description), text);
    return text ? text : "Metal gave no reason";
}
