#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif
#if defined(__APPLE__) && !defined(_DARWIN_C_SOURCE)
#define _DARWIN_C_SOURCE /* for SO_NOSIGPIPE */
#endif

#include "socket.h"

#ifdef AB_WITH_HOT_RELOAD
#include <string.h>

/* In milliseconds. Waits are counted in slices and not by a clock, so that the time that
 * a game spends in a debugger or suspended is not taken for the other side's silence. */
enum { SLICE = 20, CONNECT_PATIENCE = 3000, SILENCE_PATIENCE = 10000 };

enum { MOST_AT_ONCE = 1 << 20 };

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif

typedef SOCKET descriptor;
typedef int length;

static int start_network(void) {
    WSADATA data;
    return WSAStartup(MAKEWORD(2, 2), &data) == 0;
}

static void end_network(void) { WSACleanup(); }
static void discard(descriptor handle) { closesocket(handle); }
static void sleep_slice(void) { Sleep(SLICE); }
static int must_wait(void) { return WSAGetLastError() == WSAEWOULDBLOCK; }

static int prepare(descriptor handle) {
    u_long on = 1;
    SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
    return ioctlsocket(handle, (long)FIONBIO, &on) == 0;
}

/* Older versions of WSAPoll do not report a connection that failed. */
static int ready(descriptor handle, int writing) {
    fd_set wanted, failed;
    struct timeval slice = {0, SLICE * 1000};
    wanted.fd_count = failed.fd_count = 1;
    wanted.fd_array[0] = failed.fd_array[0] = handle;
    return select(0, writing ? NULL : &wanted, writing ? &wanted : NULL, &failed, &slice) != 0;
}

#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int descriptor;
typedef size_t length;
#define INVALID_SOCKET (-1)

static int start_network(void) { return 1; }
static void end_network(void) {}
static void discard(descriptor handle) { close(handle); }
static void sleep_slice(void) { poll(NULL, 0, SLICE); }
static int must_wait(void) { return errno == EAGAIN || errno == EINPROGRESS || errno == EINTR; }

static int prepare(descriptor handle) {
#ifdef SO_NOSIGPIPE
    int on = 1;
    if (setsockopt(handle, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on) != 0) return 0;
#endif
    return fcntl(handle, F_SETFD, FD_CLOEXEC) == 0 && fcntl(handle, F_SETFL, O_NONBLOCK) == 0;
}

/* A profiler's signals come faster than slices, and must not use up the patience. */
static int ready(descriptor handle, int writing) {
    struct pollfd wanted = {handle, writing ? POLLOUT : POLLIN, 0};
    int count = poll(&wanted, 1, SLICE);
    return count < 0 && errno == EINTR ? -1 : count != 0;
}
#endif

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

static const char cancelled[] = "cancelled", lost[] = "the connection was closed", unanswered[] = "nothing listens there";

int abi_endpoint_parse(const char *address, abi_endpoint *endpoint) {
    const char *colon = strrchr(address, ':');
    if (!colon) return 0;
    size_t size = (size_t)(colon - address), digits = strlen(colon + 1);
    if (size >= 2 && address[0] == '[' && colon[-1] == ']') {
        address++;
        size -= 2;
    } else if (memchr(address, ':', size)) {
        return 0;
    }
    if (size == 0 || size >= sizeof endpoint->host || digits >= sizeof endpoint->port) return 0;
    long port = 0;
    for (const char *digit = colon + 1; *digit; digit++) {
        if (*digit < '0' || *digit > '9') return 0;
        port = port * 10 + (*digit - '0');
    }
    memcpy(endpoint->host, address, size);
    endpoint->host[size] = 0;
    memcpy(endpoint->port, colon + 1, digits + 1);
    return port > 0 && port <= 65535;
}

static const char *await(abi_socket *link, int writing, int patience) {
    while (patience > 0) {
        if (link->cancelled(link->user)) return cancelled;
        int answer = ready((descriptor)link->handle, writing);
        if (answer > 0) return NULL;
        if (answer == 0) patience -= SLICE;
    }
    return "it does not answer";
}

static const char *reach(abi_socket *link, const struct addrinfo *address) {
    descriptor handle = (descriptor)link->handle;
    int on = 1, error = 0;
    socklen_t size = sizeof error;
    if (!prepare(handle)) return "cannot set up a socket";
    (void)setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    if (connect(handle, address->ai_addr, (socklen_t)address->ai_addrlen) == 0) return NULL;
    if (!must_wait()) return unanswered;
    const char *fault = await(link, 1, CONNECT_PATIENCE);
    if (fault) return fault;
    return getsockopt(handle, SOL_SOCKET, SO_ERROR, (char *)&error, &size) == 0 && error == 0 ? NULL : unanswered;
}

const char *abi_socket_open(abi_socket *link, const abi_endpoint *endpoint) {
    struct addrinfo hints, *addresses = NULL;
    const char *fault = "no host has that name";
    if (!start_network()) return "cannot start Winsock";
    memset(&hints, 0, sizeof hints);
    hints.ai_socktype = SOCK_STREAM;
    if (getaddrinfo(endpoint->host, endpoint->port, &hints, &addresses) == 0) {
        for (const struct addrinfo *address = addresses; address && fault; address = address->ai_next) {
            descriptor handle = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
            if (handle == INVALID_SOCKET) {
                fault = "cannot open a socket: the game may lack the permission";
                continue;
            }
            link->handle = (uintptr_t)handle;
            fault = reach(link, address);
            if (fault) discard(handle);
        }
        freeaddrinfo(addresses);
    }
    if (fault) end_network();
    return fault;
}

static const char *transfer(abi_socket *link, char *into, const char *from, size_t size) {
    descriptor handle = (descriptor)link->handle;
    for (size_t done = 0; done < size;) {
        if (link->cancelled(link->user)) return cancelled;
        length step = (length)(size - done < MOST_AT_ONCE ? size - done : MOST_AT_ONCE);
        ptrdiff_t moved = from ? send(handle, from + done, step, MSG_NOSIGNAL) : recv(handle, into + done, step, 0);
        if (moved > 0) {
            done += (size_t)moved;
            continue;
        }
        const char *fault = moved < 0 && must_wait() ? await(link, from != NULL, SILENCE_PATIENCE) : lost;
        if (fault) return fault;
    }
    return NULL;
}

const char *abi_socket_send(abi_socket *link, const void *bytes, size_t size) { return transfer(link, NULL, bytes, size); }

const char *abi_socket_receive(abi_socket *link, void *bytes, size_t size) { return transfer(link, bytes, NULL, size); }

void abi_socket_close(abi_socket *link) {
    discard((descriptor)link->handle);
    end_network();
}

void abi_socket_pause(abi_socket *link, int milliseconds) {
    for (; milliseconds > 0 && !link->cancelled(link->user); milliseconds -= SLICE) sleep_slice();
}
#endif
