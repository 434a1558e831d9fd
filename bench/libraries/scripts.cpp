// Duktape compiles and runs six scripts, which call a native function that awaits.
#include "../wide/input.h"

#include <duktape.h>

namespace {

const char *const scripts[] = {
    R"(function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
       input(); fib(24))",
    R"(var sieve = [], primes = 0;
       for (var i = 2; i < 60000; i++) {
         if (sieve[i]) continue;
         if (++primes % 100 == 0) input();
         for (var j = i * i; j < 60000; j += i) sieve[j] = true;
       }
       primes)",
    R"(function Point(x, y) { this.x = x; this.y = y; }
       Point.prototype.plus = function (other) { return new Point(this.x + other.x, this.y ^ other.y); };
       var at = new Point(0, 0);
       for (var i = 0; i < 25000; i++) at = at.plus(new Point(i & 7, input() + i));
       at.x + at.y)",
    R"(var words = [];
       for (var i = 0; i < 4000; i++) words.push((i * 7919 % 10007).toString(36) + input());
       var text = words.join(' ').replace(/[aeiou]+/g, function (m) { return m.toUpperCase(); });
       text.split(' ').sort(function (a, b) { return a < b ? -1 : a > b ? 1 : 0; }).indexOf('zz0') + text.length)",
    R"(var rows = [], size = 0;
       for (var i = 0; i < 300; i++) rows.push({id: i, name: 'row ' + i, tags: [i % 3, i / 8, null]});
       for (var i = 0; i < 12; i++) size += input() + JSON.parse(JSON.stringify(rows)).length;
       size)",
    R"(var values = [], total = 0;
       for (var i = 0; i < 2000; i++) values.push(i);
       for (var i = 0; i < 15; i++) {
         total += values.map(function (v) { return v * i; }).filter(function (v) { return v % 3; })
                        .reduce(function (a, b) { return a + b; }, input());
         try { null.field; } catch (error) { total++; }
       }
       total)",
};

duk_ret_t input(duk_context *context) {
  wait_for_input();
  duk_push_int(context, 0);
  return 1;
}

u64 run_scripts(u64 n) {
  u64 sum = 0;
  while (n--) {
    duk_context *context = duk_create_heap_default();
    if (!context)
      die("duk_create_heap_default");
    duk_push_c_function(context, input, 0);
    duk_put_global_string(context, "input");
    for (const char *script : scripts) {
      if (duk_peval_string(context, script) != 0)
        die(duk_safe_to_string(context, -1));
      sum = sum * 31 + duk_get_uint(context, -1);
      duk_pop(context);
    }
    duk_destroy_heap(context);
  }
  return sum;
}

} // namespace

const workload workloads[] = {{"duktape", run_scripts}, {nullptr, nullptr}};
