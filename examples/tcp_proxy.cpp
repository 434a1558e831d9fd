// Forwards each connection to a loopback port on to HOST:PORT, until SIGTERM or SIGINT.
// When one side stops sending, the other is told so and may still reply.
//
//   tcp_proxy LISTEN_PORT HOST PORT
#include "arguments.hpp"

#include <lull/lull.hpp>

#include <csignal>
#include <sys/socket.h>

using namespace std::chrono_literals;

namespace {

void forward(lull::Socket &from, lull::Socket &to) {
  char buffer[16000];
  while (size_t size = from.read(buffer))
    to.write_all(buffer, size);
  to.shutdown();
}

/// A plain close would make a stream that was cut short look complete.
void reset(lull::Socket &socket) {
  linger at_once{.l_onoff = 1, .l_linger = 0};
  if (socket.is_open())
    setsockopt(socket.fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  socket.close();
}

void relay(lull::Socket client, const std::string &host, uint16_t port) {
  lull::Socket server;
  try {
    server = lull::Socket::connect(host, port, 10s);
    // An error in one direction cancels the other.
    lull::concurrent([&] { forward(client, server); }, [&] { forward(server, client); });
    return;
  } catch (const std::system_error &error) {
    std::fprintf(stderr, "tcp_proxy: %s\n", error.what());
  } catch (const lull::Cancelled &) { // NOLINT(bugprone-empty-catch): the proxy is stopping.
  }
  reset(client);
  reset(server);
}

void serve(uint16_t listen_port, const std::string &host, uint16_t port) {
  lull::Signal terminate(SIGTERM), interrupt(SIGINT);
  lull::Listener listener(lull::Address::ip("127.0.0.1", listen_port));
  std::printf("listening on %s\n", listener.local_address().text().c_str());
  std::fflush(stdout);

  auto accept_forever = [&] {
    lull::TaskGroup relays;
    while (!lull::cancelled())
      relays.spawn(relay, listener.accept(), std::cref(host), port);
  };
  lull::race(accept_forever, [&] { terminate.wait(); }, [&] { interrupt.wait(); });
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 4)
    throw std::invalid_argument("expected LISTEN_PORT HOST PORT");
  unsigned listen_port = number_between("LISTEN_PORT", argv[1], 0, UINT16_MAX);
  unsigned port = number_between("PORT", argv[3], 1, UINT16_MAX);
  serve(listen_port, argv[2], port);
} catch (const std::exception &error) {
  std::fprintf(stderr, "tcp_proxy: %s\n", error.what());
  return 1;
}
