__attribute__((visibility("hidden"))) unsigned mix(unsigned sum, unsigned byte);

unsigned digest(unsigned count)
{
	unsigned sum = 0;
	for (unsigned i = 0; i < count; i++)
		sum = i % 7 ? sum + i : mix(sum, i & 0xff);
	return sum;
}
