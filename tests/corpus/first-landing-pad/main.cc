#include <cstdio>

#define SEPARATE extern "C" __attribute__((noipa))

SEPARATE void refuse(int count)
{
	if (count)
		throw count;
}

SEPARATE void undo() { std::puts("undone"); }

SEPARATE void check(int count)
{
	refuse(0);
	try {
		refuse(0);
		try {
			refuse(count);
		} catch (...) {
			throw;
		}
	} catch (...) {
		undo();
		throw;
	}
}

int main(int argc, char **)
{
	try {
		check(argc);
	} catch (int count) {
		std::printf("caught %d\n", count);
	}
}
