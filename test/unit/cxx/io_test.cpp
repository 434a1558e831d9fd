// Sockets, descriptors and signals.
#include "support.hpp"

#include <csignal>
#include <unistd.h>

using Io = CxxTest;

namespace {

struct Connected {
  lull::Listener listener{lull::Address::ip("127.0.0.1", 0)};
  lull::Socket client = lull::Socket::connect(listener.local_address());
  lull::Socket server = listener.accept();
};

std::string read_all(lull::Socket &socket, lull::Wait limit = {}) {
  std::string all;
  char buffer[20000];
  while (size_t size = socket.read(buffer, limit))
    all.append(buffer, size);
  return all;
}

} // namespace

TASK_TEST(Io, AStreamArrivesWholeAndMayBeHalfClosed) {
  Connected pair;
  EXPECT_EQ(pair.server.peer_address().text(), pair.client.local_address().text());
  const std::string long_text(8 << 20, 'x');
  lull::concurrent([&] { pair.client.write_all(long_text), pair.client.shutdown(); },
                   [&] { EXPECT_TRUE(read_all(pair.server) == long_text); });
  EXPECT_EQ(pair.server.write("bye"), 3U);
  pair.server.close();
  EXPECT_EQ(read_all(pair.client), "bye");
}

TASK_TEST(Io, LimitsCancelsAndClosesEndAWait) {
  Connected pair;
  EXPECT_THROW(read_all(pair.server, 1s), lull::TimedOut);
  EXPECT_THROW(static_cast<void>(pair.listener.accept(1s)), lull::TimedOut);
  lull::Future<> stop;
  stop.complete();
  EXPECT_THROW(read_all(pair.server, stop), lull::TimedOut);
  EXPECT_FALSE(lull::timeout(1s, [&] { read_all(pair.server); }));

  auto reader = lull::spawn([&] { read_all(pair.server); });
  lull::yield();
  pair.server.close();
  EXPECT_EQ(joined(reader), message(EBADF));
  EXPECT_EQ(outcome([&] { read_all(pair.server); }), message(EBADF));
}

TASK_TEST(Io, ErrorsAreSystemErrors) {
  using lull::Address;
  EXPECT_EQ(outcome([] { return Address::ip("nonsense", 1); }), message(EINVAL));
  EXPECT_EQ(outcome([] { return Address::path({"a\0b", 3}); }), message(EINVAL));
  EXPECT_EQ(outcome([] { return Address::path(std::string(200, 'x')); }), message(ENAMETOOLONG));
  EXPECT_EQ(outcome([] { return lull::Socket::adopt(-1); }), message(EBADF));
  EXPECT_EQ(outcome([] { return lull::Signal(SIGKILL); }), message(EINVAL));

  Connected pair;
  Address address = pair.listener.local_address();
  EXPECT_EQ(outcome([&] { return lull::Listener(address); }), message(EADDRINUSE));
  pair.listener.close();
  EXPECT_EQ(outcome([&] { return lull::Socket::connect(address); }), message(ECONNREFUSED));
  pair.client.shutdown();
  EXPECT_EQ(outcome([&] { pair.client.write_all("late"); }), message(EPIPE));
}

TASK_TEST(Io, ADescriptorIsReleasedAndAdopted) {
  lull::Listener first(lull::Address::ip("127.0.0.1", 0));
  lull::Listener listener = lull::Listener::adopt(first.release());
  EXPECT_FALSE(first.is_open());
  uint16_t port = listener.local_address().port();
  EXPECT_EQ(lull::resolve("127.0.0.1", port).at(0).text(), listener.local_address().text());
  lull::Socket client = lull::Socket::connect("127.0.0.1", port);
  lull::Socket server = lull::Socket::adopt(listener.accept().release());
  EXPECT_EQ(lull::await_any(lull::writable(client.fd())), 0U);
  client.write_all("moved");
  client = {};
  EXPECT_EQ(lull::await_any(lull::readable(server.fd())), 0U);
  EXPECT_EQ(read_all(server), "moved");
}

TASK_TEST(Io, EachSubscriberSeesASignal) {
  lull::Signal first(SIGUSR1), second(SIGUSR1);
  EXPECT_FALSE(lull::timeout(1s, [&] { first.wait(); }));
  lull::concurrent([&] { first.wait(); }, [] { raise(SIGUSR1); });
  EXPECT_EQ(lull::await_any(second), 0U);
  EXPECT_TRUE(second.take());
  EXPECT_FALSE(first.take());
}
