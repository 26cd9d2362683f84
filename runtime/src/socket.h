/* A TCP client on POSIX and Winsock, for a thread that may block but must stop when told. */
#ifndef ABUILD_SOCKET_H
#define ABUILD_SOCKET_H

#include <stddef.h>
#include <stdint.h>

typedef struct abi_endpoint {
    char host[256], port[6];
} abi_endpoint;

/* Reads "HOST:PORT" or "[IPV6]:PORT", and returns whether it is one. */
int abi_endpoint_parse(const char *address, abi_endpoint *endpoint);

typedef struct abi_socket {
    /* Asked before each read or write, and every few milliseconds of a wait. */
    int (*cancelled)(void *user);
    void *user;
    uintptr_t handle;
} abi_socket;

/* These return NULL, or else why they failed. Only a socket that opened is closed. */
const char *abi_socket_open(abi_socket *link, const abi_endpoint *endpoint);
const char *abi_socket_send(abi_socket *link, const void *bytes, size_t size);
const char *abi_socket_receive(abi_socket *link, void *bytes, size_t size);
void abi_socket_close(abi_socket *link);

/* Waits about so long, unless it is cancelled. The socket need not be open. */
void abi_socket_pause(abi_socket *link, int milliseconds);

#endif
