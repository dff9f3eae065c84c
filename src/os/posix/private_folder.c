#include "os/private_folder.h"

#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define CACHES_IN_HOME "Library/Caches"
#else
#define CACHES_IN_HOME ".cache"
#endif

#define AS_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static bool is_absolute(const char *path) {
    return path && *path == '/';
}

bool ebb_os_cache_path(const char *name, char path[EBB_PATH_SIZE]) {
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (is_absolute(caches))
        return snprintf(path, EBB_PATH_SIZE, "%s/%s", caches, name) < EBB_PATH_SIZE;
    return is_absolute(home) &&
           snprintf(path, EBB_PATH_SIZE, "%s/" CACHES_IN_HOME "/%s", home, name) < EBB_PATH_SIZE;
}

/* What an access control list allows to others shows in the group's bits. */
static bool is_private(const struct stat *file) {
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* Under sudo, the home may still be the user's, who could never use a folder that root made. */
static bool may_create_in(const struct stat *parent) {
    return geteuid() != 0 || parent->st_uid == 0;
}

static void create_with_parents(const char *path) {
    char part[EBB_PATH_SIZE];
    struct stat parent;
    if (stat(is_absolute(path) ? "/" : ".", &parent) != 0)
        return;
    for (size_t end = 0; path[end];) {
        end += 1 + strcspn(path + end + 1, "/");
        snprintf(part, sizeof part, "%.*s", (int)end, path);
        if (may_create_in(&parent))
            mkdir(part, S_IRWXU);
        if (stat(part, &parent) != 0)
            return;
    }
}

ebb_folder_state ebb_folder_open(const char *path, ebb_folder *folder) {
    if (getuid() != geteuid()) /* The path comes from the environment of another user. */
        return EBB_FOLDER_UNAVAILABLE;
    int handle = open(path, AS_FOLDER);
    if (handle < 0 && errno == ENOENT) {
        create_with_parents(path);
        handle = open(path, AS_FOLDER);
    }
    if (handle < 0)
        return EBB_FOLDER_UNAVAILABLE;
    struct stat facts;
    if (fstat(handle, &facts) != 0 || !is_private(&facts)) {
        close(handle);
        return EBB_FOLDER_NOT_PRIVATE;
    }
    folder->handle = handle;
    return EBB_FOLDER_OPEN;
}

void ebb_folder_close(ebb_folder folder) {
    close((int)folder.handle);
}

/* The system's own dates are too coarse to order files that were used in quick succession. */
static void date_as_used(int file) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(file, (const struct timespec[]){now, now});
}

static bool transfer_all(int file, char *bytes, size_t size, bool is_write) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = is_write ? write(file, bytes + done, size - done)
                                       : read(file, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static char *read_if_private(int file, size_t *size) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || !is_private(&facts))
        return NULL;
    *size = (size_t)facts.st_size;
    char *bytes = malloc(*size + 1);
    if (bytes && transfer_all(file, bytes, *size, false)) {
        date_as_used(file);
        return bytes;
    }
    free(bytes);
    return NULL;
}

char *ebb_folder_read(ebb_folder folder, const char *name, size_t *size) {
    /* Opening a pipe would otherwise wait for a writer. */
    const int file =
        openat((int)folder.handle, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char *bytes = read_if_private(file, size);
    close(file);
    return bytes;
}

/* A write past `ulimit -f` would end the process with a signal. */
static bool is_within_size_limit(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

void ebb_folder_write(ebb_folder folder, const char *name, const char *bytes, size_t size) {
    const int parent = (int)folder.handle;
    char draft[NAME_MAX + 1];
    if (!is_within_size_limit(size))
        return;
    snprintf(draft, sizeof draft, "%s.%016" PRIx64, name, ebb_os_entropy());
    const int file =
        openat(parent, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    const bool is_whole = transfer_all(file, (char *)bytes, size, true);
    date_as_used(file);
    if (close(file) != 0 || !is_whole || renameat(parent, draft, parent, name) != 0)
        ebb_folder_remove(folder, draft);
}

void ebb_folder_remove(ebb_folder folder, const char *name) {
    unlinkat((int)folder.handle, name, 0);
}

/* A date that is centuries away wraps around. */
static ebb_file_facts facts_of(const struct stat *file) {
    const int64_t most_seconds = INT64_MAX / 1000000000 - 1;
    const int64_t seconds = file->st_mtim.tv_sec;
    return (ebb_file_facts){(uint64_t)file->st_size,
                            seconds % most_seconds * 1000000000 + file->st_mtim.tv_nsec};
}

void ebb_folder_list(ebb_folder folder, ebb_file_visitor *visit, void *context) {
    const int handle = openat((int)folder.handle, ".", AS_FOLDER);
    if (handle < 0)
        return;
    DIR *listing = fdopendir(handle);
    if (!listing) {
        close(handle);
        return;
    }
    struct stat file;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fstatat(handle, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(file.st_mode))
            visit(entry->d_name, facts_of(&file), context);
    closedir(listing);
}

ebb_file_facts ebb_os_file_facts(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? facts_of(&file) : (ebb_file_facts){0, 0};
}
