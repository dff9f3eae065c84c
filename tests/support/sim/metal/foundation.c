/* NSString, NSArray and NSError. */
#include "sim/metal/face.h"

#include <stdlib.h>
#include <string.h>

string *new_string(const char *text) {
    string *made = new_object(&string_kind);
    made->text = strdup(text);
    return made;
}

static bool is_utf8(const unsigned char *text) {
    for (int owed = 0;; text++) {
        if ((owed > 0) != (*text >> 6 == 2))
            return false;
        if (!*text)
            return true;
        owed = owed > 0 ? owed - 1 : (*text >= 0xc0) + (*text >= 0xe0) + (*text >= 0xf0);
    }
}

METHOD(init_string, string) {
    const char *text = NEXT(const char *);
    if (NEXT(unsigned long) != 4)
        gpu_forbid("a string's encoding is not UTF-8");
    if (!is_utf8((const unsigned char *)text)) {
        release(self);
        return 0;
    }
    self->text = strdup(text);
    return (uintptr_t)self;
}

METHOD(text, string) {
    return (uintptr_t)((string *)autorelease(retain(self)))->text;
}

static void dispose_string(void *self) {
    char *text = ((string *)self)->text;
    if (text)
        explicit_bzero(text, strlen(text));
    free(text);
}

const kind string_kind = {
    "NSString", sizeof(string),
    (const binding[]){{"initWithCString:encoding:", init_string}, {"UTF8String", text}, {0}},
    dispose_string};

METHOD(count, array) {
    return self->count;
}

METHOD(item, array) {
    unsigned long index = NEXT(unsigned long);
    if (index >= self->count)
        gpu_forbid("an array has no index %lu", index);
    return (uintptr_t)self->items[index];
}

static void dispose_array(void *self) {
    for (array *all = self; all->count > 0;)
        release(all->items[--all->count]);
}

const kind array_kind = {"NSArray", sizeof(array),
                         (const binding[]){{"count", count}, {"objectAtIndex:", item}, {0}},
                         dispose_array};

typedef struct {
    object base;
    long code;
    string *description;
} error;

METHOD(code, error) {
    return (uintptr_t)self->code;
}

METHOD(description, error) {
    return (uintptr_t)autorelease(retain(self->description));
}

static void dispose_error(void *self) {
    release(((error *)self)->description);
}

static const kind error_kind = {
    "NSError", sizeof(error),
    (const binding[]){{"code", code}, {"localizedDescription", description}, {0}}, dispose_error};

void *new_error(long number, const char *words) {
    error *made = new_object(&error_kind);
    made->code = number;
    made->description = new_string(words);
    return made;
}
