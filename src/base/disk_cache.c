#include "base/disk_cache.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "os/sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Some thousands of kernels. */
#define USUAL_MOST_BYTES (256 * EBB_MIB)

/* An entry's name is a hash in 16 hexadecimal digits, and then this. */
#define HASH_DIGITS 16
#define SUFFIX ".ebbpool-kernel"

/* An entry is this, the key with its 0, and the value. */
typedef struct {
    uint64_t checksum; /* Of the key and the value. */
    uint64_t version;
} header;

static ebb_status read_settings(ebb_disk_cache *cache, bool *is_wanted) {
    static const char *const choices[] = {"auto", "off", NULL};
    int choice = 0;
    cache->most_bytes = USUAL_MOST_BYTES;
    if (!ebb_os_cache_path("ebbpool", cache->path))
        *cache->path = '\0';
    EBB_TRY(ebb_setting_choice("EBB_KERNEL_CACHE", choices, &choice));
    EBB_TRY(ebb_setting_bytes("EBB_KERNEL_CACHE_BYTES", &cache->most_bytes));
    EBB_TRY(ebb_setting_path("EBB_KERNEL_CACHE_FOLDER", cache->path, sizeof cache->path));
    *is_wanted = choice == 0 && cache->most_bytes > 0 && *cache->path;
    return EBB_OK;
}

ebb_status ebb_disk_cache_open(ebb_disk_cache *cache) {
    bool is_wanted;
    EBB_TRY(read_settings(cache, &is_wanted));
    cache->state =
        is_wanted ? ebb_folder_open(cache->path, &cache->folder) : EBB_FOLDER_UNAVAILABLE;
    return EBB_OK;
}

void ebb_disk_cache_close(const ebb_disk_cache *cache) {
    if (cache->state == EBB_FOLDER_OPEN)
        ebb_folder_close(cache->folder);
}

/* FNV-1a. It only has to notice accidents, since no other user can write an entry. */
static uint64_t hash_of(const char *bytes, size_t size) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325) + EBB_VERSION;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static ebb_text name_for(const char *key) {
    ebb_text name = {""};
    ebb_text_append(&name, "%0*" PRIx64 SUFFIX, HASH_DIGITS, hash_of(key, strlen(key)));
    return name;
}

static header header_for(ebb_blob entry) {
    return (header){hash_of(entry.bytes + sizeof(header), entry.size - sizeof(header)),
                    EBB_VERSION};
}

static size_t start_of_value(const char *key) {
    return sizeof(header) + strlen(key) + 1;
}

static bool is_entry_of(ebb_blob entry, const char *key) {
    if (!entry.bytes || entry.size < start_of_value(key))
        return false;
    const header expected = header_for(entry);
    return memcmp(entry.bytes, &expected, sizeof expected) == 0 &&
           memcmp(entry.bytes + sizeof expected, key, strlen(key) + 1) == 0;
}

ebb_blob ebb_disk_cache_find(const ebb_disk_cache *cache, const char *key) {
    ebb_blob entry = {NULL, 0};
    if (cache->state == EBB_FOLDER_OPEN)
        entry.bytes = ebb_folder_read(cache->folder, name_for(key).chars, &entry.size);
    if (!is_entry_of(entry, key)) {
        free(entry.bytes);
        return (ebb_blob){NULL, 0};
    }
    const size_t size = entry.size - start_of_value(key);
    memmove(entry.bytes, entry.bytes + start_of_value(key), size);
    entry.bytes[size] = '\0';
    return (ebb_blob){entry.bytes, size};
}

typedef struct {
    ebb_text name;
    ebb_file_facts facts;
} listed_file;

typedef struct {
    listed_file *files;
    size_t count;
    size_t capacity;
} listing;

/* The user may have chosen a folder with other files. Unfinished entries count as ours. */
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static void add_to_listing(const char *name, ebb_file_facts facts, void *context) {
    listing *list = context;
    if (!is_ours(name))
        return;
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        listed_file *files = realloc(list->files, capacity * sizeof *files);
        if (!files)
            return;
        *list = (listing){files, list->count, capacity};
    }
    listed_file *added = &list->files[list->count++];
    *added = (listed_file){{""}, facts};
    ebb_text_append(&added->name, "%s", name);
}

static int newest_first(const void *a, const void *b) {
    const int64_t first = ((const listed_file *)a)->facts.nanoseconds;
    const int64_t second = ((const listed_file *)b)->facts.nanoseconds;
    return (first < second) - (first > second);
}

static void shrink_to(ebb_folder folder, size_t most_bytes) {
    listing list = {NULL, 0, 0};
    ebb_folder_list(folder, add_to_listing, &list);
    if (!list.files)
        return;
    qsort(list.files, list.count, sizeof *list.files, newest_first);
    uint64_t total = 0;
    for (const listed_file *file = list.files; file < list.files + list.count; file++) {
        total += file->facts.size;
        if (total > most_bytes)
            ebb_folder_remove(folder, file->name.chars);
    }
    free(list.files);
}

void ebb_disk_cache_keep(const ebb_disk_cache *cache, const char *key, ebb_blob value) {
    if (cache->state != EBB_FOLDER_OPEN)
        return;
    const size_t size = start_of_value(key) + value.size;
    const ebb_blob entry = {size <= cache->most_bytes ? malloc(size) : NULL, size};
    if (entry.bytes) {
        memcpy(entry.bytes + sizeof(header), key, strlen(key) + 1);
        memcpy(entry.bytes + start_of_value(key), value.bytes, value.size);
        const header start = header_for(entry);
        memcpy(entry.bytes, &start, sizeof start);
        ebb_folder_write(cache->folder, name_for(key).chars, entry.bytes, size);
        free(entry.bytes);
    }
    shrink_to(cache->folder, cache->most_bytes);
}
