#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
	unsigned (*digest)(unsigned) = library ? dlsym(library, "digest") : NULL;
	if (!digest)
		return 1;
	printf("%u\n", digest(100000));
	return 0;
}
