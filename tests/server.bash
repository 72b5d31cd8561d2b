# For tests that poll. tests/tools/poll_server.py lists the routes.
# shellcheck disable=SC2034 # tests use $SERVER

# start_server [NAME [PEM]]: sets $SERVER to its URL. Its requests are logged in NAME.log.
start_server() {
	local name=${1:-server} pid
	"$TOOLS/poll_server.py" "$name.port" "${@:2}" >"$name.log" 3>&- &
	pid=$!
	SERVER_PIDS="${SERVER_PIDS:-} $pid"
	until [ -s "$name.port" ]; do
		kill -0 "$pid" || return
		sleep 0.02
	done
	SERVER=http${2:+s}://127.0.0.1:$(cat "$name.port")
}

# Call it from teardown. Afterwards $SERVER is a server that is down.
stop_servers() {
	local pid
	for pid in ${SERVER_PIDS:-}; do
		kill "$pid"
		wait "$pid" || true
	done
	SERVER_PIDS=
}
