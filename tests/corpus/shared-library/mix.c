__attribute__((visibility("hidden"))) unsigned mix(unsigned sum, unsigned byte)
{
	return sum * 31 + byte;
}
