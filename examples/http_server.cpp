// An HTTP/1.1 server on loopback, with one task for each connection. GET / greets, and POST /echo
// sends the body back.
//
//   http_server [PORT [LOOPS [TIMEOUT_MS]]]
//
// Each of the LOOPS threads has its own loop and its own listener on the port. A client gets
// TIMEOUT_MS to begin a request, as long again to send it, and as long again to take the reply.
// On SIGTERM or SIGINT the server stops listening, closes idle connections and answers the requests
// that have begun.
#include "arguments.hpp"
#include "http/connection.hpp"

#include <csignal>
#include <thread>

using namespace std::literals;

namespace {

void answer(http::Connection &connection, const http::Request &request) {
  auto allow_only = [&](std::string_view field) {
    connection.reply(request, "405 Method Not Allowed", field, "");
  };
  if (request.path == "/"sv) {
    if (request.method != "GET"sv && request.method != "HEAD"sv)
      return allow_only("Allow: GET, HEAD\r\n");
    connection.reply(request, "200 OK", "", "Hello, world!\n");
  } else if (request.path == "/echo"sv) {
    if (request.method != "POST"sv)
      return allow_only("Allow: POST\r\n");
    connection.reply(request, "200 OK", "", request.body);
  } else {
    connection.reply(request, "404 Not Found", "", "");
  }
}

/// Answers one request, and returns whether another may follow. Shutting down cancels the task, so
/// the shield is what lets a request that has begun finish.
bool exchange(http::Connection &connection, http::Request &request) {
  lull::Shield shield;
  try {
    connection.read(request);
    request.asks_to_close |= lull::cancelled();
    answer(connection, request);
    if (!request.body.empty())
      std::string().swap(request.body);
  } catch (const http::Refusal &refusal) {
    request.asks_to_close = true;
    connection.reply(request, refusal.status, "", "");
  }
  if (!request.keeps_alive())
    connection.finish();
  else if (!connection.has_input())
    connection.flush();
  return request.keeps_alive();
}

void converse(lull::Socket socket, lull::Clock::duration patience) {
  http::Connection connection(std::move(socket), patience);
  http::Request request;
  try {
    while (connection.await_request() && exchange(connection, request))
      continue;
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): the client is idle or gone.
  }
}

void accept_forever(int listening, lull::Clock::duration patience) {
  lull::TaskGroup connections;
  // Declared after the group, so that it closes before the wait for the last connections.
  lull::Listener listener = lull::Listener::adopt(listening);
  while (!lull::cancelled())
    connections.spawn([socket = listener.accept(), patience]() mutable {
      converse(std::move(socket), patience);
    });
}

/// Nothing is sent on it. Closing it stops every loop.
using Stop = lull::SharedChannel<std::monostate>;

/// Returns whether the loop ended without an error.
bool run_loop(int listening, lull::Clock::duration patience, Stop &stop) {
  try {
    lull::race([&] { accept_forever(listening, patience); }, [&] { return stop.recv(); });
    return true;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "http_server: %s\n", error.what());
    stop.close();
    return false;
  }
}

bool serve(uint16_t port, unsigned loops, lull::Clock::duration patience) {
  lull::Signal terminate(SIGTERM), interrupt(SIGINT);
  std::vector<int> listening;
  while (listening.size() < loops) {
    lull::Listener listener(lull::Address::ip("127.0.0.1", port),
                            loops > 1 ? LULL_LISTEN_SHARED_PORT : 0);
    port = listener.local_address().port();
    listening.push_back(listener.release());
  }
  std::printf("listening on 127.0.0.1:%u\n", port);
  std::fflush(stdout);

  Stop stop(0);
  std::atomic<bool> succeeded = true;
  auto run = [&](int descriptor) {
    if (!run_loop(descriptor, patience, stop))
      succeeded = false;
  };
  std::vector<std::jthread> threads;
  try {
    for (unsigned i = 1; i < loops; ++i)
      threads.emplace_back([&, i] { lull::run([&] { run(listening[i]); }); });
    lull::race([&] { run(listening[0]); },
               [&] {
                 terminate.wait();
                 stop.close();
               },
               [&] {
                 interrupt.wait();
                 stop.close();
               });
  } catch (...) {
    stop.close();
    throw;
  }
  threads.clear();
  return succeeded;
}

} // namespace

int main(int argc, char **argv) try {
  if (argc > 4)
    throw std::invalid_argument("expected at most PORT LOOPS TIMEOUT_MS");
  unsigned port = argc > 1 ? number_between("PORT", argv[1], 0, UINT16_MAX) : 8080;
  unsigned loops = argc > 2 ? number_between("LOOPS", argv[2], 1, 1024) : 1;
  unsigned timeout = argc > 3 ? number_between("TIMEOUT_MS", argv[3], 1, 86'400'000) : 30'000;
  return serve(port, loops, std::chrono::milliseconds(timeout)) ? 0 : 1;
} catch (const std::exception &error) {
  std::fprintf(stderr, "http_server: %s\n", error.what());
  return 1;
}
