#!/usr/bin/env bash
# Runs Temporal, Postgres, Weaviate, Neo4j and Redis for one checkout, on loopback.
#
#   servers.sh up              install what is missing, start what is stopped, write .dev/env
#   servers.sh down            stop everything, keeping the data
#   servers.sh wipe            stop everything and delete the data
#   servers.sh restart NAME    kill one server and start it again
#   servers.sh tool NAME ARG…  run a program from the conda-forge environment (psql, temporal, …)
#   servers.sh extra NAME      install what only some tests need, and print its directory of programs:
#                              seaweedfs, chroma, valkey, mongodb, pgbouncer, redisearch, mysql, mariadb, traefik, model, release-1 or release-2;
#                              or print that of weaviate or tools, for a second server
#
# UNRECALL_SERVERS=NAME chooses another set of the five, with its own data and ports. Its addresses
# are in .dev/NAME.env.
set -euo pipefail

here=$(CDPATH='' cd "$(dirname "$0")" && pwd -P)
root=$(cd "$here/../.." && pwd)
# shellcheck source=dev/servers/install.sh
. "$here/install.sh"

servers=(neo4j weaviate postgres redis temporal)
instance=${UNRECALL_SERVERS:-}
[[ $instance =~ ^[a-z0-9]*$ ]] || die "UNRECALL_SERVERS must be lower-case letters and digits"
env_file=.dev/${instance:+$instance.}env
# Data lives beside the downloads: Postgres will not run as root, and the user it runs as
# instead may have no way into the checkout.
state=$cache/run/${instance:+$instance-}$(printf %s "$root" | cksum | cut -d' ' -f1)
password=unrecall-dev

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

running() {
	local pid
	pid=$(cat "$state/$1.pid" 2>/dev/null) || return 1
	# The command line guards against a pid that was reused; Redis rewrites its own.
	ps -ww -o args= -p "$pid" 2>/dev/null | grep -qF -e "$state" -e "redis-server 127.0.0.1:${redis_port:-}"
}

block_is_free() {
	local port
	for port in $(seq "$1" $(($1 + 15))); do
		! listening "$port" || return 1
	done
}

name_ports() {
	postgres_port=$1 redis_port=$(($1 + 1)) neo4j_port=$(($1 + 2))
	temporal_port=$(($1 + 3)) temporal_ui_port=$(($1 + 4)) web_port=$(($1 + 5))
	weaviate_port=$(($1 + 6)) weaviate_grpc_port=$(($1 + 7))
	base=$1
}

# Each checkout gets its own block of ports, away from the servers' usual ones. It keeps the
# block from one start to the next, since Weaviate stores its own address.
choose_ports() {
	local first name
	if [ -f "$state/ports" ]; then
		name_ports "$(cat "$state/ports")"
		for name in "${servers[@]}"; do ! running "$name" || return 0; done
		block_is_free "$base" || die "ports $base to $((base + 15)) are now in use. Free them, or start afresh with: ${instance:+UNRECALL_SERVERS=$instance }make clean up"
		return
	fi
	for first in $(seq 21000 20 29000); do
		if ! grep -qsx "$first" "$cache"/run/*/ports && block_is_free "$first"; then
			echo "$first" >"$state/ports"
			name_ports "$first"
			return
		fi
	done
	die "no free block of ports between 21000 and 29000"
}

launch() {
	local name=$1
	shift
	# Job control gives the server a process group of its own, out of reach of the terminal's ^C.
	(set -m; cd "$state"; nohup "$@" </dev/null >>"$state/$name.log" 2>&1 & echo $! >"$state/$name.pid")
}

start_postgres() {
	local as=()
	mkdir -p "$state/postgres"
	if [ "$(id -u)" = 0 ]; then
		chown nobody "$state/postgres"
		as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
	fi
	if [ ! -f "$state/postgres/PG_VERSION" ]; then
		echo "$password" >"$state/postgres.password"
		chmod 644 "$state/postgres.password"
		(cd "$state" && ${as[@]+"${as[@]}"} "$conda/bin/initdb" -D "$state/postgres" -U unrecall -E UTF8 --no-locale \
			-A scram-sha-256 --pwfile "$state/postgres.password" >>"$state/postgres.log")
	fi
	# Autovacuum locks a catalog while it shrinks it, and the tests drop enough tables for that to make a delete busy.
	launch postgres ${as[@]+"${as[@]}"} "$conda/bin/postgres" -D "$state/postgres" -p "$postgres_port" \
		-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=400 -c shared_buffers=512MB -c vacuum_truncate=off
}

start_redis() {
	mkdir -p "$state/redis"
	launch redis "$conda/bin/redis-server" --bind 127.0.0.1 --port "$redis_port" --dir "$state/redis" \
		--save '' --appendonly yes --appendfsync everysec --databases 64
}

start_temporal() {
	# The first two dynamic settings and the pragmas take an activity from about 100 ms to about 20 ms.
	# One partition a queue, and fewer collections, spare it work when many workers come and go.
	# Temporal would put off deleting a closed run until its queue is acknowledged that far, which takes minutes when it is busy.
	launch temporal env GOGC=400 "$conda/bin/temporal" server start-dev --ip 127.0.0.1 --port "$temporal_port" \
		--ui-port "$temporal_ui_port" --http-port $((base + 12)) --metrics-port $((base + 13)) \
		--db-filename "$state/temporal.db" --log-level error \
		--dynamic-config-value history.transferProcessorMaxPollRPS=2000 \
		--dynamic-config-value system.enableActivityEagerExecution=true \
		--dynamic-config-value matching.numTaskqueueReadPartitions=1 --dynamic-config-value matching.numTaskqueueWritePartitions=1 \
		--dynamic-config-value history.transferProcessorEnsureCloseBeforeDelete=false \
		--sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=NORMAL
}

start_weaviate() {
	launch weaviate env DISABLE_TELEMETRY=true GO_PROFILING_DISABLE=true LOG_LEVEL=warning \
		AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=true DEFAULT_VECTORIZER_MODULE=none \
		PERSISTENCE_DATA_PATH="$state/weaviate" DISK_USE_WARNING_PERCENTAGE=99 DISK_USE_READONLY_PERCENTAGE=100 \
		CLUSTER_IN_LOCALHOST=true CLUSTER_HOSTNAME=unrecall CLUSTER_ADVERTISE_ADDR=127.0.0.1 CLUSTER_BIND_ADDR=127.0.0.1 \
		RAFT_BOOTSTRAP_EXPECT=1 GRPC_PORT="$weaviate_grpc_port" RAFT_PORT=$((base + 8)) RAFT_INTERNAL_RPC_PORT=$((base + 9)) \
		CLUSTER_GOSSIP_BIND_PORT=$((base + 10)) CLUSTER_DATA_BIND_PORT=$((base + 11)) \
		bash -c 'exec -a "$0" "$@"' "$state/weaviate-server" "$weaviate/weaviate-server" \
		--host 127.0.0.1 --port "$weaviate_port" --scheme http
	say "Weaviate's ports $weaviate_grpc_port and $((base + 11)) listen on every interface; it has no setting for that."
}

start_neo4j() {
	mkdir -p "$state/neo4j/conf"
	cat >"$state/neo4j/conf/neo4j.conf" <<-CONF
		server.default_listen_address=127.0.0.1
		server.bolt.enabled=true
		server.bolt.listen_address=127.0.0.1:$neo4j_port
		server.bolt.advertised_address=127.0.0.1:$neo4j_port
		server.bolt.telemetry.enabled=false
		server.http.enabled=false
		server.memory.pagecache.size=512m
		dbms.usage_report.enabled=false
		dbms.security.auth_enabled=true
		db.tx_log.preallocate=false
	CONF
	[ -d "$state/neo4j/data/databases" ] || NEO4J_HOME=$state/neo4j NEO4J_CONF=$state/neo4j/conf \
		"$java" -cp "$neo4j/*" org.neo4j.cli.AdminTool dbms set-initial-password "$password" >/dev/null
	launch neo4j "$java" -Xmx1500m -XX:+UseSerialGC -cp "$neo4j/*" org.neo4j.server.CommunityEntryPoint \
		--home-dir="$state/neo4j" --config-dir="$state/neo4j/conf"
}

psql_admin() { PGPASSWORD=$password "$conda/bin/psql" -qAtX -h 127.0.0.1 -p "$postgres_port" -U unrecall -d "$1" -c "$2"; }

ready_postgres() {
	local db
	for db in app casefile; do
		psql_admin "$db" 'SELECT 1' || psql_admin postgres "CREATE DATABASE $db" || return 1
	done
	psql_admin app 'CREATE EXTENSION IF NOT EXISTS vector'
}
ready_redis() { [ "$("$conda/bin/redis-cli" -p "$redis_port" ping)" = PONG ]; }
ready_temporal() { "$conda/bin/temporal" operator namespace describe -n default --address "127.0.0.1:$temporal_port" && listening "$temporal_ui_port"; }
ready_weaviate() { curl -fsS --noproxy '*' "http://127.0.0.1:$weaviate_port/v1/.well-known/ready"; }
ready_neo4j() { listening "$neo4j_port"; } # Bolt opens last, once the databases are online

await() {
	local deadline=$((SECONDS + 240))
	until "ready_$1" >/dev/null 2>&1; do
		sleep 0.5
		if ! running "$1" || [ $SECONDS -gt $deadline ]; then
			tail -n 20 "$state/$1.log" >&2
			die "$1 did not start; its log is $state/$1.log"
		fi
	done
}

stop() {
	local signal=$2 waited=0
	while running "$1"; do
		case $waited in # it may end by itself just before a signal
		0) kill -s "$signal" "$(cat "$state/$1.pid")" || true ;;
		150) kill -s KILL "$(cat "$state/$1.pid")" || true ;;
		300) die "$1 does not stop; its pid is in $state/$1.pid" ;;
		esac
		waited=$((waited + 1))
		sleep 0.2
	done
}

write_env() {
	[ -f "$state/key" ] || (umask 077 && head -c 32 /dev/urandom | base64 >"$state/key")
	mkdir -p "$root/.dev"
	(umask 077 && : >"$root/$env_file.new")
	cat >"$root/$env_file.new" <<-ENV
		POSTGRES_URL=postgres://unrecall:$password@127.0.0.1:$postgres_port/app
		CASEFILE_URL=postgres://unrecall:$password@127.0.0.1:$postgres_port/casefile
		WEAVIATE_URL=http://127.0.0.1:$weaviate_port
		WEAVIATE_GRPC=127.0.0.1:$weaviate_grpc_port
		NEO4J_URL=bolt://127.0.0.1:$neo4j_port
		NEO4J_USER=neo4j
		NEO4J_PASSWORD=$password
		REDIS_URL=redis://127.0.0.1:$redis_port
		TEMPORAL_ADDRESS=127.0.0.1:$temporal_port
		TEMPORAL_UI_URL=http://127.0.0.1:$temporal_ui_port
		UNRECALL_LISTEN=127.0.0.1:$web_port
		UNRECALL_KEY=$(cat "$state/key")
	ENV
	mv "$root/$env_file.new" "$root/$env_file"
}

compose() { docker compose --project-directory "$root" --env-file "$root/$env_file" "$@"; }

up() {
	local name
	mkdir -p "$state"
	if use_compose; then
		[ -z "$instance" ] || die "a second set of servers needs micromamba, mamba or conda"
		name_ports 21000 # the ports that docker-compose.yml publishes
		write_env
		compose up --detach --wait "${servers[@]}"
	else
		install_servers
		locked "$cache/ports.lock" choose_ports
		for name in "${servers[@]}"; do running "$name" || "start_$name"; done
		for name in "${servers[@]}"; do await "$name"; done
		write_env
	fi
	say "Five servers are up. Their addresses are in $env_file; Temporal's UI is at http://127.0.0.1:$temporal_ui_port"
}

down() {
	local name
	[ -d "$state" ] || return 0
	if use_compose; then
		[ -n "$instance" ] || compose down "$@"
		return
	fi
	[ ! -f "$state/ports" ] || name_ports "$(cat "$state/ports")"
	# Postgres takes TERM as "wait for the clients". Java ignores INT if a background job started it.
	for name in "${servers[@]}"; do
		if [ "$name" = postgres ]; then stop "$name" INT & else stop "$name" TERM & fi
	done
	wait
	for name in "${servers[@]}"; do ! running "$name" || exit 1; done
}

wipe() {
	down --volumes
	rm -rf "$state" "${root:?}/$env_file"
	rmdir "$root/.dev" 2>/dev/null || true # another set's addresses may be there
}

restart() {
	[[ " ${servers[*]} " = *" $1 "* && $1 != *" "* ]] || die "name one of: ${servers[*]}"
	[ -f "$state/ports" ] || die "these servers were never started here; run: servers.sh up"
	choose_ports
	# QUIT is Postgres's crash: KILL would leave its backends holding the data directory.
	if [ "$1" = postgres ]; then stop postgres QUIT; else stop "$1" KILL; fi
	"start_$1"
	await "$1"
}

extra() {
	local directory from
	case $1 in
	seaweedfs) directory=$cache/seaweedfs-$seaweedfs_version from=(from_conda "seaweedfs=$seaweedfs_version") ;;
	chroma) directory=$cache/chroma-$chroma_version from=(from_pypi "chromadb==$chroma_version") ;;
	release-1) directory=$cache/release-$release_1 from=(from_commit "$root" "$release_1") ;;
	release-2) directory=$cache/release-$release_2 from=(from_commit "$root" "$release_2") ;;
	valkey) directory=$cache/valkey-$valkey_version from=(from_conda "valkey-server=$valkey_version") ;;
	mongodb) directory=$cache/mongodb-$mongodb_version from=(from_conda "mongodb=$mongodb_version") ;;
	pgbouncer) directory=$cache/pgbouncer from=(with_pgbouncer) ;;
	redisearch) directory=$cache/redisearch from=(from_debian redis-redisearch usr/lib/redis/modules/redisearch.so) ;;
	model) directory=$cache/model from=(from_pypi onnxruntime "tokenizers<1" huggingface_hub) ;;
	mysql) directory=$cache/mysql-$mysql_version from=(with_mysql) ;;
	mariadb) directory=$cache/mariadb from=(with_mariadb) ;;
	traefik) directory=$cache/traefik from=(from_conda traefik=3) ;;
	weaviate) install_servers && echo "$weaviate" && return ;;
	tools) install_tools && echo "$conda/bin" && return ;;
	*) die "name one of: seaweedfs chroma valkey mongodb pgbouncer redisearch mysql mariadb traefik model release-1 release-2 weaviate tools" ;;
	esac
	install_once "$directory" "${from[@]}"
	echo "$directory/bin"
}

if [ "${1:-}" != tool ]; then
	umask 022 # the user that Postgres runs as must reach the downloads and its data
	for program in ps curl; do command -v $program >/dev/null || die "this needs $program; install it and try again"; done
fi

case ${1:-} in
up | down | wipe) locked "$state.lock" "$1" ;;
restart) restart "${2:-}" ;;
extra) extra "${2:-}" ;;
tool)
	[ $# -ge 2 ] || die "usage: servers.sh tool NAME ARG…"
	(umask 022 && install_tools)
	PATH=$conda/bin:$PATH exec "$conda/bin/$2" "${@:3}"
	;;
*) die "usage: servers.sh up | down | wipe | restart NAME | tool NAME ARG… | extra NAME" ;;
esac
