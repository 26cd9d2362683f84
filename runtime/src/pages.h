/* Advice to the system on pages of memory. None of it can fail. */
#ifndef ABUILD_PAGES_H
#define ABUILD_PAGES_H

#include <stddef.h>

/* Reads a file's mapped bytes from the disk, so that no later thread waits for them. */
void abi_page_in(const void *bytes, size_t size);

/* Gives back the whole pages inside a range. A file's come back when they are read;
 * the contents of others are lost. Returns how many bytes those pages have. */
size_t abi_drop_pages(const void *bytes, size_t size, int of_file);

#endif
