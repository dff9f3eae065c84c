#include "elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Elf64_Ehdr *header; /* The whole file is mapped from here. NULL if it is not ELF. */
    size_t size;
} elf_file;

static elf_file open_elf(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (elf_file){0};
    struct stat facts;
    size_t size = fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
    void *start =
        size < sizeof(Elf64_Ehdr) ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (start == MAP_FAILED)
        return (elf_file){0};
    if (memcmp(start, ELFMAG, SELFMAG) == 0)
        return (elf_file){start, size};
    munmap(start, size);
    return (elf_file){0};
}

static void close_elf(elf_file file) {
    if (file.header)
        munmap((void *)file.header, file.size);
}

/* NULL if the table is misaligned, or does not lie inside the file. */
static const void *table_at(elf_file file, uint64_t offset, uint64_t bytes) {
    bool is_sound = offset % 8 == 0 && offset <= file.size && bytes <= file.size - offset;
    return is_sound ? (const char *)file.header + offset : NULL;
}

/* NULL if it has none of that type. */
static const Elf64_Phdr *find_segment(elf_file file, uint32_t type) {
    const Elf64_Phdr *segments =
        table_at(file, file.header->e_phoff, file.header->e_phnum * sizeof *segments);
    for (size_t i = 0; segments && i < file.header->e_phnum; i++)
        if (segments[i].p_type == type)
            return &segments[i];
    return NULL;
}

static bool is_loaded_by_musl(elf_file file) {
    const Elf64_Phdr *name = find_segment(file, PT_INTERP);
    const char *start = (const char *)file.header;
    return name->p_offset <= file.size && name->p_filesz <= file.size - name->p_offset &&
           memmem(start + name->p_offset, name->p_filesz, "ld-musl", strlen("ld-musl"));
}

/* NULL if the file has no section of that number. */
static const Elf64_Shdr *section(elf_file file, size_t number) {
    const Elf64_Shdr *sections =
        table_at(file, file.header->e_shoff, file.header->e_shnum * sizeof *sections);
    return sections && number < file.header->e_shnum ? &sections[number] : NULL;
}

typedef bool symbol_test(elf_file file, const Elf64_Shdr *table, const Elf64_Sym *symbol,
                         const void *wanted);

static bool has_symbol(elf_file file, symbol_test *matches, const void *wanted) {
    const Elf64_Shdr *table;
    for (size_t number = 0; (table = section(file, number)); number++) {
        if (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = table_at(file, table->sh_offset, table->sh_size);
        for (size_t i = 0; symbols && i < table->sh_size / sizeof *symbols; i++)
            if (matches(file, table, &symbols[i], wanted))
                return true;
    }
    return false;
}

static bool is_exported_as(elf_file file, const Elf64_Shdr *table, const Elf64_Sym *symbol,
                           const void *name) {
    const Elf64_Shdr *names = section(file, table->sh_link);
    if (table->sh_type != SHT_DYNSYM || symbol->st_shndx == SHN_UNDEF || !names)
        return false;
    const uint64_t offset = names->sh_offset + symbol->st_name;
    const size_t size = strlen(name) + 1;
    return offset <= file.size - size &&
           memcmp((const char *)file.header + offset, name, size) == 0;
}

/* The loader then ignores LD_PRELOAD. */
static bool changes_its_user(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && ((facts.st_mode & S_ISUID && facts.st_uid != getuid()) ||
                                       (facts.st_mode & S_ISGID && facts.st_gid != getgid()));
}

const char *obstacle_to_preloading(const char *path) {
    elf_file file = open_elf(path);
    if (!file.header)
        return NULL;
    const char *obstacle = NULL;
    if (file.header->e_ident[EI_CLASS] != ELFCLASS64)
        obstacle = "is not a 64-bit program";
    else if (!find_segment(file, PT_INTERP))
        obstacle = "is linked statically";
    else if (is_loaded_by_musl(file))
        obstacle = "uses musl";
    else if (changes_its_user(path))
        obstacle = "changes its user or group";
    else if (has_symbol(file, is_exported_as, "malloc"))
        obstacle = "has a malloc or a sanitizer of its own";
    close_elf(file);
    return obstacle;
}

static bool covers_address(elf_file file, const Elf64_Shdr *table, const Elf64_Sym *symbol,
                           const void *address) {
    (void)file, (void)table;
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           *(const uint64_t *)address - symbol->st_value < symbol->st_size;
}

bool has_function_at(const char *path, uint64_t address) {
    elf_file file = open_elf(path);
    const bool is_found = file.header && has_symbol(file, covers_address, &address);
    close_elf(file);
    return is_found;
}
