// tree-sitter allocates every node by itself. musl, which the static releases link, makes all threads share one lock for that
// and hands pages back to the kernel after each tree. So with musl each thread keeps the small blocks that it frees, as glibc does.
// They are ordinary blocks of malloc, so any thread, and any other user of tree-sitter in the process, may free them.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#ifndef __GLIBC__

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum { STEP = 32, CLASSES = 33, LARGEST = STEP * (CLASSES - 1), MOST_KEPT = 4 << 20 };

typedef struct Spare { struct Spare *next; } Spare;

static _Thread_local Spare *spares[CLASSES]; // those at n hold at least n * STEP bytes
static _Thread_local size_t kept;            // bytes

static void *checked(void *block) {
	if (!block) abort(); // tree-sitter expects that
	return block;
}

static void *take(size_t size) {
	if (size > LARGEST) return checked(malloc(size));
	size_t class = size ? (size + STEP - 1) / STEP : 1;
	Spare *spare = spares[class];
	if (!spare) return checked(malloc(class * STEP));
	spares[class] = spare->next;
	kept -= class * STEP;
	return spare;
}

static void give_back(void *block) {
	size_t class = malloc_usable_size(block) / STEP; // 0 for NULL
	if (class == 0 || class >= CLASSES || kept >= MOST_KEPT) {
		free(block);
		return;
	}
	*(Spare *)block = (Spare){spares[class]};
	spares[class] = block;
	kept += class * STEP;
}

static void *take_zeroed(size_t count, size_t size) {
	size_t bytes;
	if (__builtin_mul_overflow(count, size, &bytes)) abort();
	return memset(take(bytes), 0, bytes);
}

static void *resize(void *block, size_t size) {
	if (size > LARGEST) return checked(realloc(block, size));
	size_t held = malloc_usable_size(block);
	if (block && size <= held) return block;
	void *larger = take(size);
	if (block) memcpy(larger, block, held);
	give_back(block);
	return larger;
}

__attribute__((constructor)) static void install(void) { ts_set_allocator(take, take_zeroed, resize, give_back); }

#endif
