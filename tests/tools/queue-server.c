/*
 * queue-server STEPS: a server on 127.0.0.1 whose queue backs up in a known phase. It prints its
 * port. A request gets its counters as JSON, and brings more jobs. It serves those for STEPS
 * requests, runs only rebuild_index for as many, serves for as many again, and ends.
 *
 * Nothing goes by the clock, so a late recorder or a busy machine changes no phase.
 */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/file.h"
#include "base/program.h"

enum { JOBS_A_REQUEST = 50 };

static _Atomic long requests;
static _Atomic bool rebuilding;
static _Thread_local volatile uint64_t sink;

static NOINLINE void serve_job(void)
{
	for (int i = 0; i < 20000; i++)
		sink += 1;
}

/* It also goes on until it has had the CPU time for some hundred samples. */
static NOINLINE void rebuild_index(long steps)
{
	clock_t enough = clock() + CLOCKS_PER_SEC / 4;

	for (long until = requests + steps; requests < until || clock() < enough;)
		for (int i = 0; i < 1000000; i++)
			sink ^= 3;
}

static void await_requests(long steps)
{
	for (long until = requests + steps; requests < until;)
		usleep(5000);
}

static void *answer(void *listener)
{
	long arrived = 0;
	long served = 0;

	for (int fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0; requests++) {
		char request[4096];
		char *reply = format_new("HTTP/1.0 200 OK\r\n\r\n{\"queue\":{\"depth\":%ld,"
					 "\"limit\":10000},\"arrived\":%ld,\"served\":\"%ld\"}",
					 arrived - served, arrived, served);

		if (read(fd, request, sizeof(request)) > 0)
			write_all(fd, str_of(reply));
		close(fd);
		free(reply);
		for (arrived += JOBS_A_REQUEST; served < arrived && !rebuilding; served++)
			serve_job();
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
	if (argc != 2)
		die("give STEPS");

	long steps = strtol(argv[1], NULL, 10);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
	    listen(listener, 8) != 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) != 0)
		die("cannot listen");
	printf("%d\n", ntohs(address.sin_port));
	fflush(stdout);
	pthread_create(&thread, NULL, answer, &listener);
	pthread_detach(thread);
	await_requests(steps);
	rebuilding = true;
	rebuild_index(steps);
	rebuilding = false;
	await_requests(steps);
	return 0;
}
