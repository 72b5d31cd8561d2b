/*
 * queue-server PORT CALM_MS BUSY_MS: a server on 127.0.0.1 whose queue backs up in a known
 * phase. Jobs arrive steadily. It serves them for CALM_MS, then only runs rebuild_index for
 * BUSY_MS, then serves for CALM_MS again and ends. Any request gets its counters as JSON. It prints
 * its port, which for 0 is a free one.
 */
#include <arpa/inet.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/date.h"
#include "base/file.h"
#include "base/program.h"

static int64_t start;
static _Atomic int64_t served;
static volatile uint64_t sink;

/* One job comes each millisecond. */
static int64_t arrived(void)
{
	return (steady_now() - start) / NS_PER_MS;
}

static NOINLINE void serve_job(void)
{
	for (int i = 0; i < 100000; i++)
		sink += 1;
	served++;
}

static NOINLINE void rebuild_index(int64_t until_ms)
{
	while (arrived() < until_ms)
		for (int i = 0; i < 1000000; i++)
			sink ^= 3;
}

static NOINLINE void serve(int64_t until_ms)
{
	while (arrived() < until_ms)
		if (served < arrived())
			serve_job();
		else
			usleep(5000);
}

static void *answer(void *listener)
{
	for (int fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0; close(fd)) {
		char request[4096];
		int64_t done = served;
		int64_t now = arrived();
		char *reply = format_new("HTTP/1.0 200 OK\r\n\r\n{\"queue\":{\"depth\":%" PRId64
					 ",\"limit\":10000},\"arrived\":%" PRId64
					 ",\"served\":\"%" PRId64 "\"}",
					 now - done, now, done);

		if (read(fd, request, sizeof(request)) > 0)
			write_all(fd, str_of(reply));
		free(reply);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static int listener;
	struct sockaddr_in address = {.sin_family = AF_INET};
	socklen_t size = sizeof(address);
	pthread_t thread;

	program_init("queue-server");
	if (argc != 4)
		die("give PORT CALM_MS BUSY_MS");

	int64_t calm = strtol(argv[2], NULL, 10);
	int64_t busy = strtol(argv[3], NULL, 10);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	address.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
	listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
	    listen(listener, 8) != 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) != 0)
		die("cannot listen");
	printf("%d\n", ntohs(address.sin_port));
	fflush(stdout);
	start = steady_now();
	pthread_create(&thread, NULL, answer, &listener);
	pthread_detach(thread);
	serve(calm);
	rebuild_index(calm + busy);
	serve(2 * calm + busy);
	return 0;
}
