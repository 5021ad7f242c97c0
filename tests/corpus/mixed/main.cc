// Exceptions, switches, virtual calls and function pointers. The library brings more of each.
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <stdexcept>
#include <string>
#include <typeinfo>

struct Shape {
  virtual ~Shape() = default;
  virtual long area(long scale) const = 0;
};
struct Square : Shape {
  long area(long scale) const override { return scale * scale; }
};
struct Line : Shape {
  long area(long scale) const override {
    if (scale % 5 == 0) throw std::domain_error("no area at " + std::to_string(scale));
    return scale;
  }
};

static long twice(long x) { return 2 * x + 1; }
static long halve(long x) { return x / 2; }
static long refuse(long x) {
  if (x % 7 == 0) throw x;
  return x - 3;
}
long (*steps[])(long) = {twice, halve, refuse};

__attribute__((noinline)) long apply(int code, long x, const Shape &shape, std::string &trace) {
  switch (code) {
  case 0: return steps[x % 3](x);
  case 1: return shape.area(x % 100);
  case 2: trace += std::to_string(x); return x + 11;
  case 3: trace.insert(0, "<"); return x ^ 0x55;
  case 4: return x + trace.at(x % 40);
  case 5: trace = trace.substr(trace.size() / 2); return x * 3;
  case 6: return x + std::stol("1" + trace.substr(0, 4));
  case 7: {
    char *name = abi::__cxa_demangle(typeid(trace).name(), nullptr, nullptr, nullptr);
    x += name[x % 20];
    free(name);
    return x;
  }
  default: return x + 1;
  }
}

int main() {
  Square square;
  Line line;
  const Shape *shapes[] = {&square, &line};
  std::string trace;
  long value = 1, caught = 0;
  for (int i = 0; i < 3000; i++) {
    try {
      value = (labs(apply(i % 9, value, *shapes[i / 9 % 2], trace)) + i) % 10007;
    } catch (const std::out_of_range &) {
      caught += 1;
    } catch (const std::exception &error) {
      caught += std::string(error.what()).size();
    } catch (long number) {
      caught += number;
    }
  }
  printf("%ld %ld\n", value, caught);
}
