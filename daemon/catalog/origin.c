#include "catalog/origin.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

struct image {
    char *data;
    size_t size;
    ElfW(Ehdr) header;
};

/* Reads row `index` of the table at `offset`. False if that is outside the image. */
static bool get_row(const struct image *image, size_t offset, size_t index, void *row, size_t size)
{
    if (offset > image->size || index >= (image->size - offset) / size)
        return false;
    memcpy(row, image->data + offset + index * size, size);
    return true;
}

static bool get_segment(const struct image *image, size_t index, ElfW(Phdr) * segment)
{
    return index < image->header.e_phnum &&
           get_row(image, image->header.e_phoff, index, segment, sizeof *segment);
}

static bool get_entry(const struct image *image, size_t table, size_t index, ElfW(Dyn) * entry)
{
    return get_row(image, table, index, entry, sizeof *entry) && entry->d_tag != DT_NULL;
}

/* The place in the file of what is loaded at `address`, or its end. */
static size_t offset_of(const struct image *image, ElfW(Addr) address)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; get_segment(image, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return segment.p_offset + (address - segment.p_vaddr);
    return image->size;
}

static bool is_word(const char *text, size_t size, const char *word)
{
    return size == strlen(word) && memcmp(text, word, size) == 0;
}

static void rewrite(const struct image *image, size_t offset)
{
    if (offset >= image->size || !memchr(image->data + offset, '\0', image->size - offset))
        return;
    for (char *at = image->data + offset; *at;) {
        size_t size = strcspn(at, "/:");
        if (is_word(at, size, "$ORIGIN") || is_word(at, size, "${ORIGIN}"))
            memcpy(at, "././././.", size);
        at += size + (at[size] != '\0');
    }
}

void origin_make_relative(char *data, size_t size)
{
    struct image image = {.size = size};
    image.data = data;
    if (!get_row(&image, 0, 0, &image.header, sizeof image.header))
        return;
    size_t table = size;
    ElfW(Phdr) segment;
    for (size_t i = 0; get_segment(&image, i, &segment); i++)
        if (segment.p_type == PT_DYNAMIC)
            table = segment.p_offset;

    /* Of each kind of entry, the loader heeds the last. */
    ElfW(Addr) strings = 0, rpath = 0, runpath = 0;
    ElfW(Dyn) entry;
    for (size_t i = 0; get_entry(&image, table, i, &entry); i++) {
        if (entry.d_tag == DT_STRTAB)
            strings = entry.d_un.d_ptr;
        else if (entry.d_tag == DT_RPATH)
            rpath = entry.d_un.d_val;
        else if (entry.d_tag == DT_RUNPATH)
            runpath = entry.d_un.d_val;
    }
    if (runpath || rpath)
        rewrite(&image, offset_of(&image, strings + (runpath ? runpath : rpath)));
}
