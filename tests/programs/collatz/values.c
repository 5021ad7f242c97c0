long box(long number)
{
	return 2 * number + 1;
}

long unbox(long value)
{
	return value >> 1;
}

long is_odd(long value)
{
	return value >> 1 & 1;
}

long list_size(const long *object)
{
	return *object;
}

long tuple_size(const long *object)
{
	return *object;
}
