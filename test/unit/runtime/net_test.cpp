// Addresses, names and sockets, all on loopback or in a temporary folder.
#include "support.h"

#include <sys/resource.h>
#include <sys/socket.h>

namespace {

lull_address ip(const char *text, uint16_t port = 0) {
  lull_address address{};
  EXPECT_EQ(lull_address_ip(&address, text, port), 0);
  return address;
}

std::string text_of(const lull_address &address) {
  char text[LULL_ADDRESS_TEXT_SIZE];
  return lull_address_text(&address, text);
}

TEST(Address, ParsesAndPrints) {
  EXPECT_EQ(text_of(ip("127.0.0.1", 80)), "127.0.0.1:80");
  EXPECT_EQ(text_of(ip("0:0::1", 65535)), "[::1]:65535");
  lull_address address = ip("::", 443);
  EXPECT_EQ(lull_address_port(&address), 443);
  for (const char *bad : {"", "localhost", "1.2.3.256", "[::1]"})
    EXPECT_EQ(lull_address_ip(&address, bad, 1), -EINVAL) << bad;
  EXPECT_EQ(lull_address_unix(&address, "/a é/b"), 0);
  EXPECT_EQ(text_of(address), "/a é/b");
  EXPECT_EQ(lull_address_port(&address), 0);
  EXPECT_EQ(lull_address_unix(&address, ""), -EINVAL);
  EXPECT_EQ(lull_address_unix(&address, std::string(200, 'x').c_str()), -ENAMETOOLONG);
}

class Socket : public LoopTest {
protected:
  void TearDown() override {
    for (lull_socket *socket : {listener, client, server})
      lull_socket_close(socket);
    unlink(path.c_str());
    LoopTest::TearDown();
  }

  void listen_on(const lull_address &wanted, unsigned flags = 0) {
    ASSERT_EQ(lull_socket_listen(&listener, &wanted, flags), 0);
    ASSERT_EQ(lull_socket_local_address(listener, &address), 0);
  }

  void listen_on_path() {
    ASSERT_EQ(lull_address_unix(&address, path.c_str()), 0);
    listen_on(address);
  }

  auto accepting(lull_wait limit = {}) {
    return [this, limit] { return lull_socket_accept(listener, &server, limit); };
  }
  auto connecting(lull_wait limit = {}) {
    return [this, limit] { return lull_socket_connect(&client, &address, limit); };
  }
  auto reading(lull_wait limit = {}) {
    return [this, limit] { return lull_socket_read(server, buffer, sizeof buffer, limit); };
  }

  void connect() {
    if (!listener)
      listen_on(ip("127.0.0.1"));
    Started acceptor(accepting());
    ASSERT_EQ(Call(connecting()).finish(), 0);
    ASSERT_EQ(acceptor.finish(), 0);
  }

  void send_now(const std::string &text, int flags = 0) {
    EXPECT_EQ(send(lull_socket_fd(client), text.data(), text.size(), flags), ssize_t(text.size()));
  }

  void expect_stream_arrives_whole() {
    connect();
    std::string sent(3 << 20, 0);
    for (size_t i = 0; i < sent.size(); i += 97)
      sent[i] = char(i / 97);
    Call writer([&] {
      int status = lull_socket_write_all(client, sent.data(), sent.size(), {});
      return status ? status : lull_socket_shutdown(client);
    });
    std::string received;
    Call reader([&, read = reading()] {
      ptrdiff_t count = 0;
      while ((count = read()) > 0)
        received.append(buffer, count);
      return count;
    });
    EXPECT_EQ(writer.finish(), 0);
    EXPECT_EQ(reader.finish(), 0);
    EXPECT_TRUE(received == sent);
    // Half closed, the other direction still works.
    EXPECT_EQ(Call([&] { return lull_socket_write(server, "ok", 2, {}); }).finish(), 2);
    EXPECT_EQ(Call([&] { return lull_socket_read(client, buffer, 9, {}); }).finish(), 2);
  }

  lull_socket *listener = nullptr, *client = nullptr, *server = nullptr;
  lull_address address{};
  std::string path = testing::TempDir() + "lull é " + std::to_string(getpid());
  char buffer[5000];
};

TEST_F(Socket, StreamsOverIPv4) {
  expect_stream_arrives_whole();
  lull_address peer{};
  EXPECT_EQ(lull_socket_peer_address(client, &peer), 0);
  EXPECT_EQ(text_of(peer), text_of(address));
}

TEST_F(Socket, StreamsOverIPv6) {
  address = ip("::1");
  int status = lull_socket_listen(&listener, &address, LULL_LISTEN_IPV6_ONLY);
  if (status == -EAFNOSUPPORT || status == -EADDRNOTAVAIL)
    GTEST_SKIP() << "this machine has no IPv6 loopback";
  ASSERT_EQ(status, 0);
  ASSERT_EQ(lull_socket_local_address(listener, &address), 0);
  expect_stream_arrives_whole();
}

TEST_F(Socket, StreamsOverAUnixPath) {
  listen_on_path();
  expect_stream_arrives_whole();
}

TEST_F(Socket, ShortReadDoesNotHideWhatCameWithIt) {
  for (bool urgent : {true, false}) {
    connect();
    Started first(reading());
    send_now("abc");
    if (urgent) {
      send_now("!", MSG_OOB);
      send_now("de");
    } else {
      lull_socket_shutdown(client);
    }
    EXPECT_EQ(first.finish(), 3);
    EXPECT_EQ(Call(reading()).finish(), urgent ? 2 : 0);
    lull_socket_close(std::exchange(client, nullptr));
    lull_socket_close(std::exchange(server, nullptr));
  }
}

TEST_F(Socket, PassedDescriptorDoesNotHideWhatFollowsIt) {
  listen_on_path();
  for (bool adopted : {false, true}) {
    connect();
    if (adopted)
      ASSERT_EQ(lull_socket_adopt(&server, lull_socket_release(server)), 0);
    Started first(reading());
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    char byte = 'a';
    iovec data{&byte, 1};
    msghdr message{nullptr, 0, &data, 1, control, sizeof control, 0};
    *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    *reinterpret_cast<int *>(CMSG_DATA(CMSG_FIRSTHDR(&message))) = lull_socket_fd(listener);
    ASSERT_EQ(sendmsg(lull_socket_fd(client), &message, 0), 1);
    send_now("bc");
    EXPECT_EQ(first.poll(), 1);
    EXPECT_EQ(Call(reading()).finish(), 2);
    lull_socket_close(std::exchange(client, nullptr));
    lull_socket_close(std::exchange(server, nullptr));
  }
}

TEST_F(Socket, ReadersOfADrainedSocketShareWhatComes) {
  listen_on_path();
  connect();
  Started drains(reading());
  send_now("a");
  EXPECT_EQ(drains.poll(), 1);
  Started first(reading());
  Started second(reading());
  Started cancelled(reading());
  Started closed(reading());
  send_now("bc");
  EXPECT_EQ(first.poll(), 2);
  EXPECT_EQ(second.poll(), pending);
  send_now("def");
  EXPECT_EQ(second.poll(), 3);
  cancelled.cancel();
  lull_socket_close(std::exchange(server, nullptr));
  EXPECT_EQ(cancelled.poll(), -ECANCELED);
  EXPECT_EQ(closed.poll(), -EBADF);
}

TEST_F(Socket, ReadyDataBeatsAnExpiredLimit) {
  listen_on_path();
  connect();
  for (int i = 0; i < 2; ++i) {
    send_now("abc");
    EXPECT_EQ(Call(reading(lull_deadline_after(0))).poll(), 3);
  }
  EXPECT_EQ(Call(reading(lull_deadline_after(0))).poll(), -ETIMEDOUT);
}

// L: the limit is satisfied. C: cancel. X: close, after which the number is in use again.
TEST_F(Socket, EveryWaitEndsByLimitCancelOrClose) {
  listen_on_path();
  for (char wait : {'r', 'w', 'a'})
    in_every_order("LCX", [&](const std::string &events) {
      Pair pair;
      pair.fill();
      lull_socket *socket = nullptr;
      int original = wait == 'a' ? lull_socket_fd(listener) : pair.near;
      ASSERT_EQ(lull_socket_adopt(&socket, dup(original)), 0);
      lull_future stop{};
      lull_wait limit = lull_wait_future(&stop);
      Started call([&]() -> ptrdiff_t {
        return wait == 'r'   ? lull_socket_read(socket, buffer, 1, limit)
               : wait == 'w' ? lull_socket_write_all(socket, "x", 1, limit)
                             : lull_socket_accept(socket, &server, limit);
      });
      for (char event : events) {
        if (event != 'X') {
          event == 'L' ? lull_future_complete(&stop) : call.cancel();
          continue;
        }
        lull_socket_close(socket);
        ASSERT_EQ(lull_socket_adopt(&client, dup(pair.far)), 0);
      }
      EXPECT_EQ(call.poll(), events[0] == 'L'   ? -ETIMEDOUT
                             : events[0] == 'C' ? -ECANCELED
                                                : -EBADF);
      lull_socket_close(std::exchange(client, nullptr));
    });
}

TEST_F(Socket, CloseReachesAReaderThatWasAlreadyWoken) {
  listen_on_path();
  for (lull_wait limit : {lull_wait_never(), lull_deadline_after(hour)}) {
    connect();
    Started reader(reading(limit));
    send_now("abc");
    Call closer([&] { return lull_socket_close(std::exchange(server, nullptr)), 0; });
    EXPECT_EQ(reader.poll(), -EBADF);
    lull_socket_close(std::exchange(client, nullptr));
  }
}

TEST_F(Socket, ResetIsAnErrorAndNoSignal) {
  connect();
  Started reader(reading());
  linger abort{1, 0};
  setsockopt(lull_socket_fd(client), SOL_SOCKET, SO_LINGER, &abort, sizeof abort);
  lull_socket_close(std::exchange(client, nullptr));
  EXPECT_EQ(reader.finish(), -ECONNRESET);
  EXPECT_EQ(Call([&] { return lull_socket_write_all(server, "x", 1, {}); }).finish(), -EPIPE);
}

TEST_F(Socket, RefusedConnectionLeavesNoSocket) {
  listen_on(ip("127.0.0.1"));
  ASSERT_EQ(lull_socket_listen(&server, &address, 0), -EADDRINUSE);
  lull_socket_close(std::exchange(listener, nullptr));
  // This keeps the port, but does not listen.
  int holder = socket(AF_INET, SOCK_STREAM, 0);
  ASSERT_EQ(bind(holder, reinterpret_cast<sockaddr *>(address.storage), address.size), 0);
  EXPECT_EQ(Call(connecting()).finish(), -ECONNREFUSED);
  EXPECT_EQ(client, nullptr);
  close(holder);
}

TEST_F(Socket, ConnectWaitsOutAFullBacklog) {
  for (bool is_unix : {true, false}) {
    is_unix ? listen_on_path() : listen_on(ip("127.0.0.1"));
    ASSERT_EQ(listen(lull_socket_fd(listener), 0), 0);
    ASSERT_EQ(Call(connecting()).finish(), 0);
    lull_socket *queued = client;
    EXPECT_EQ(Call(connecting(lull_deadline_after(5 * ms))).finish(), -ETIMEDOUT);
    Started waiting(connecting());
    if (is_unix)
      EXPECT_EQ(Call(accepting()).finish(), 0);
    else
      waiting.cancel();
    EXPECT_EQ(waiting.finish(), is_unix ? 0 : -ECANCELED);
    for (lull_socket **socket : {&queued, &client, &server, &listener})
      lull_socket_close(std::exchange(*socket, nullptr));
  }
}

TEST_F(Socket, AcceptOutlastsAShortageOfDescriptors) {
  listen_on(ip("127.0.0.1"));
  ASSERT_EQ(Call(connecting()).finish(), 0);
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  int lowest_free = dup(lull_socket_fd(client));
  close(lowest_free);
  rlimit none{rlim_t(lowest_free), usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  Started acceptor(accepting());
  int steps = 0;
  for (lull_wait end = lull_deadline_after(30 * ms); !lull_expired(end); ++steps) {
    usleep(lull_loop_timeout() / 1000 + 1);
    lull_loop_step();
  }
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_EQ(acceptor.status, pending);
  EXPECT_LT(steps, 20);
  EXPECT_EQ(acceptor.finish(), 0);
}

TEST_F(Socket, ListenersShareAPort) {
  listen_on(ip("127.0.0.1"), LULL_LISTEN_SHARED_PORT);
  lull_socket *second = nullptr;
  ASSERT_EQ(lull_socket_listen(&second, &address, LULL_LISTEN_SHARED_PORT), 0);
  for (int i = 0; i < 64; ++i) {
    ASSERT_EQ(Call(connecting()).finish(), 0);
    lull_socket_close(std::exchange(client, nullptr));
  }
  for (lull_socket *each : {listener, second}) {
    EXPECT_EQ(Call([&] { return lull_socket_accept(each, &server, {}); }).finish(), 0);
    lull_socket_close(std::exchange(server, nullptr));
  }
  lull_socket_close(second);
}

TEST_F(Socket, AdoptsOnlyStreamSocketsAndOnlyOnce) {
  EXPECT_EQ(lull_socket_adopt(&client, -1), -EBADF);
  int datagrams = socket(AF_UNIX, SOCK_DGRAM, 0);
  EXPECT_EQ(lull_socket_adopt(&client, datagrams), -EPROTOTYPE);
  close(datagrams);

  Pair pair;
  ASSERT_EQ(lull_socket_adopt(&server, pair.near), 0);
  EXPECT_EQ(lull_socket_adopt(&client, pair.near), -EEXIST);
  Started raw([&] { return await_either(lull_wait_read(pair.near)); });
  Started reader(reading());
  pair.send_byte();
  EXPECT_EQ(raw.poll(), 0);
  EXPECT_EQ(reader.poll(), 1);
  EXPECT_EQ(lull_socket_release(std::exchange(server, nullptr)), pair.near);
  Started released([&] { return await_either(lull_wait_read(pair.near)); });
  pair.send_byte();
  EXPECT_EQ(released.poll(), 0);
}

// These names need no name server.
TEST_F(Socket, ResolvesNames) {
  lull_address found[4];
  auto resolving = [&](const char *host, lull_wait limit = {}) {
    return [&found, host, limit] { return lull_resolve(host, 80, found, 4, limit); };
  };
  ASSERT_GE(Call(resolving("localhost")).finish(), 1);
  EXPECT_EQ(lull_address_port(found), 80);
  EXPECT_EQ(Call(resolving("::1")).poll(), 1);
  EXPECT_EQ(Call(resolving("")).finish(), -ENOENT);

  unsigned usual = lull_set_blocking_limit(1);
  Pair pair;
  auto hold_the_pool = [](void *fd) -> void * {
    for (char byte; read(*static_cast<int *>(fd), &byte, 1) != 1;)
      usleep(500);
    return nullptr;
  };
  Started holder([&] { return lull_spawn_blocking(hold_the_pool, &pair.near, nullptr); });
  EXPECT_EQ(Call(resolving("localhost", lull_deadline_after(ms))).finish(), -ETIMEDOUT);
  pair.send_byte();
  EXPECT_EQ(holder.finish(), 0);
  lull_set_blocking_limit(usual);
}

TEST_F(Socket, ConnectsByName) {
  // It listens on every address that the name may have.
  listen_on(ip("127.0.0.1"));
  uint16_t port = lull_address_port(&address);
  lull_address six = ip("::1", port);
  ASSERT_NE(lull_socket_listen(&server, &six, 0), -EADDRINUSE);
  EXPECT_EQ(Call([&] { return lull_socket_connect_host(&client, "localhost", port, {}); }).finish(),
            0);
}

} // namespace
