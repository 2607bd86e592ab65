# shellcheck shell=bash
# Downloads the servers and the linters into a cache that all checkouts share.

conda_packages=(postgresql=18 pgvector redis-server=8 temporalio-cli=1.7 openjdk=21 maven
	golangci-lint=2.12 docker-compose shellcheck ruff)
weaviate_version=1.35.2
neo4j_version=5.26.30
seaweedfs_version=4.18
chroma_version=1.5.9
valkey_version=9.1.0
mongodb_version=8.3.7
mysql_version=9.6.0
release_1=e29e840
release_2=2e01e6a

if [ -n "${UNRECALL_CACHE:-}" ]; then
	cache=$UNRECALL_CACHE
	[[ $cache = /* ]] || cache=$PWD/$cache # the servers run in another directory
elif [ "$(id -u)" = 0 ]; then
	cache=/var/cache/unrecall # Postgres runs as nobody, who cannot enter root's home
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/unrecall
fi
conda=$cache/conda-$(printf %s "${conda_packages[*]}" | cksum | cut -d' ' -f1)
weaviate=$cache/weaviate-$weaviate_version
neo4j=$cache/neo4j-$neo4j_version
java=$conda/lib/jvm/bin/java

say() { echo "$*" >&2; }
die() {
	say "error: $*"
	exit 1
}

# locked LOCK COMMAND… runs a command while no other holder of the lock does. macOS has no flock,
# so the lock is a symbolic link to its holder's pid.
locked() {
	local lock=$1 holder waited=0
	shift
	mkdir -p "$(dirname "$lock")"
	[ -w "$(dirname "$lock")" ] || die "cannot write to $(dirname "$lock"); set UNRECALL_CACHE to a directory of your own"
	until ln -sn $$ "$lock" 2>/dev/null; do
		holder=$(readlink "$lock") || true
		if [ -n "$holder" ] && ! ps -p "$holder" >/dev/null && [ "$(readlink "$lock")" = "$holder" ]; then
			rm -f "$lock"
			continue
		fi
		[ $((waited += 1)) != 10 ] || say "Waiting for process $holder, which holds $lock"
		sleep 0.2
	done
	"$@"
	rm -f "$lock"
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

use_compose() { [ ! -f "$conda/installed" ] && ! conda_program >/dev/null && docker info >/dev/null 2>&1; }

# install_once DIRECTORY COMMAND… runs a command that fills the directory, unless one has done so.
install_once() { [ -f "$1/installed" ] || locked "$1.lock" install_afresh "$@"; }

install_afresh() {
	[ ! -f "$1/installed" ] || return 0
	rm -rf "$1"
	"$2" "$1" "${@:3}" >&2
	touch "$1/installed"
}

from_conda() {
	local program
	program=$(conda_program) || die "this needs micromamba, mamba or conda; see https://mamba.readthedocs.io"
	say "Installing ${*:2} from conda-forge into $1"
	"$program" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
		die "$program could not install ${*:2}"
}

pip_install() { "$1/bin/python" -m pip install --quiet --no-compile --root-user-action ignore "${@:2}"; }

# from_pypi DIRECTORY ARG… gives pip the arguments, in a Python of a known version.
from_pypi() {
	from_conda "$1" python=3.12 pip
	pip_install "$@"
}

# from_debian DIRECTORY PACKAGE FILE… unpacks a package without installing it, and links those files into bin.
from_debian() {
	local file
	command -v apt-get >/dev/null || die "this needs Debian's package $2, and so apt-get"
	say "Unpacking Debian's $2 into $1"
	mkdir -p "$1/bin"
	(cd "$1" && apt-get download -qq "$2" && dpkg -x ./*.deb .) || die "$2 could not be fetched; run: sudo apt-get update"
	for file in "${@:3}"; do ln -s "$1/$file" "$1/bin/"; done
}

# with_pgbouncer DIRECTORY links to the system's PgBouncer, which needs the system's libraries.
with_pgbouncer() {
	local PATH=$PATH:/usr/sbin
	if ! command -v pgbouncer >/dev/null; then
		[ "$(id -u)" = 0 ] || die "this needs pgbouncer. On Debian: sudo apt-get install pgbouncer"
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends pgbouncer
	fi
	mkdir -p "$1/bin"
	ln -s "$(command -v pgbouncer)" "$1/bin/"
}

# with_mysql DIRECTORY and with_mariadb DIRECTORY each leave the script bin/server, and a data directory
# named empty that tests copy. Its user root has no password.
with_mysql() {
	from_conda "$1" "mysql-server=$mysql_version"
	server_script "$1" "$1/bin/mysqld" --mysqlx=OFF --innodb-redo-log-capacity=16M
	"$1/bin/server" --initialize-insecure --datadir="$1/empty" --log-error-verbosity=1
	rm "$1/empty/auto.cnf" # each copy makes its own server id
	chmod -R a+rX "$1/empty"
}

with_mariadb() {
	local library share
	from_debian "$1" mariadb-server-core
	# These are the libraries that a small system lacks. Their packages' names differ between releases.
	for library in $(dpkg -f "$1"/mariadb-server-core*.deb Depends | grep -oE 'lib(aio|uring|numa)[0-9a-z]*'); do
		from_debian "$1/$library" "$library"
		cp -P "$1/$library"/usr/lib/*/*.so* "$1/bin/"
	done
	share=$(dirname "$1"/usr/share/*/english)
	server_script "$1" "$1/usr/sbin/mariadbd" --lc-messages-dir="$share" --innodb-log-file-size=16M
	mkdir "$1/empty"
	printf '%s;\n' "CREATE DATABASE mysql" "USE mysql" "SET @auth_root_socket = NULL" |
		cat - "$share"/*_system_tables.sql "$share"/*_performance_tables.sql "$share"/*_system_tables_data.sql |
		"$1/bin/server" --bootstrap --datadir="$1/empty" --log-warnings=0
	chmod -R a+rX "$1/empty"
}

# server_script DIRECTORY PROGRAM OPTION… writes bin/server. It ignores the machine's own my.cnf, and may be run by root.
server_script() {
	cat >"$1/bin/server" <<-SCRIPT
		#!/usr/bin/env bash
		LD_LIBRARY_PATH=$(printf %q "$1/bin") exec $(printf '%q ' "$2" --no-defaults "${@:3}") --user="\$(id -un)" "\$@"
	SCRIPT
	chmod +x "$1/bin/server"
}

# from_commit DIRECTORY CHECKOUT COMMIT builds the worker and the starter as they were.
from_commit() {
	git -C "$2" cat-file -e "$3^{commit}" 2>/dev/null ||
		die "this needs commit $3, which a shallow clone or an archive lacks; run: git fetch --unshallow"
	say "Building commit $3 into $1"
	mkdir -p "$1/source"
	git -C "$2" archive "$3" | tar -x -C "$1/source"
	(cd "$1/source" && go build -buildvcs=false -ldflags "-s -w" -o "$1/bin/" ./worker ./starter)
	rm -rf "$1/source"
}

install_conda() {
	local program
	[ ! -f "$conda/installed" ] || return 0
	program=$(conda_program) || die "this needs micromamba, mamba or conda (or, for the servers alone, a running Docker engine).
Install micromamba from https://mamba.readthedocs.io and try again."
	say "Installing Postgres, Redis, Temporal and Java from conda-forge into $conda"
	rm -rf "$conda"
	"$program" create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge "${conda_packages[@]}" >&2
	touch "$conda/installed"
}

install_neo4j() {
	local mvn=(mvn)
	[ ! -f "$neo4j/installed" ] || return 0
	say "Fetching Neo4j $neo4j_version with Maven"
	# A Maven that is already here knows this machine's mirrors and certificates.
	command -v mvn >/dev/null || mvn=(env JAVA_HOME="$conda/lib/jvm" "$conda/bin/mvn")
	"${mvn[@]}" --quiet --batch-mode --file "$(dirname "${BASH_SOURCE[0]}")/neo4j.pom.xml" -Dneo4j.version=$neo4j_version \
		-Dmaven.repo.local="$cache/maven" -DoutputDirectory="$neo4j" dependency:copy-dependencies >&2
	touch "$neo4j/installed"
}

install_weaviate() {
	[ ! -x "$weaviate/weaviate-server" ] || return 0
	say "Building Weaviate $weaviate_version; this takes about five minutes, once"
	(cd "$cache" && GOBIN=$weaviate go install "github.com/weaviate/weaviate/cmd/weaviate-server@v$weaviate_version" 2>"$cache/weaviate.log") ||
		die "Weaviate did not build; see $cache/weaviate.log"
}

install_tools() { [ -f "$conda/installed" ] || locked "$cache/install.lock" install_conda; }

install_servers() {
	install_tools
	[ -f "$neo4j/installed" ] || locked "$cache/install.lock" install_neo4j
	[ -x "$weaviate/weaviate-server" ] || locked "$cache/install.lock" install_weaviate
}
