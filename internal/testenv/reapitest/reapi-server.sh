#!/usr/bin/env bash
# Runs Bazel's reference Remote Execution API server (CAS, action cache and
# execution) on 127.0.0.1:PORT, keeping all of its state under DIR. It prints the
# port once it listens, so PORT may be 0.
#
# Needs: apt-get install --no-install-recommends bazel-bootstrap bazel-bootstrap-source
#
# For tests only: it runs any client's commands, unsandboxed, as this user.
# Extra flags go to the server, e.g. --jobs=4 or --debug.
#
#   REAPI_SERVER_CLASSES     a folder that keeps the compiled server between runs
#   REAPI_SERVER_JVM_FLAGS   in place of the flags that make it quick to start
#   REAPI_SERVER_UNTIL_EOF   if set, it ends when its standard input does
set -euo pipefail

die() { echo "reapi-server: $*" >&2; exit 1; }

[[ $# -ge 2 ]] || die "usage: reapi-server PORT DIR [FLAG...]"
port=$1
dir=$(realpath -m "$2")
shift 2

jar=/usr/share/bazel/A-server.jar
src=/usr/src/bazel-bootstrap/src/tools/remote/src/main/java/com/google/devtools/build/remote/worker
[[ -f $jar && -d $src ]] || die "install Debian's bazel-bootstrap and bazel-bootstrap-source"

kept=${REAPI_SERVER_CLASSES:-$dir/classes}
mkdir -p "$dir"/{cas,work} "$kept"

# Upstream listens on every interface and has no flag to change that.
loopback='new java.net.InetSocketAddress("127.0.0.1", \1)'
started='System.out.println(server.getPort()); if (System.getenv("REAPI_SERVER_UNTIL_EOF") != null) { System.in.readAllBytes(); Runtime.getRuntime().halt(0); }'
sed -E -e "s/forPort\((workerOptions.listenPort)\)/forAddress($loopback)/" \
  -e "s/bind\((remoteWorkerOptions.httpListenPort)\)/bind($loopback)/" \
  -e "s/server\.start\(\);/& $started/" \
  "$src/RemoteWorker.java" >"$dir/RemoteWorker.java"
[[ $(grep -c -e '"127.0.0.1"' -e UNTIL_EOF "$dir/RemoteWorker.java") == 3 ]] || die "the loopback patch no longer applies"

classes=$kept/$({ cat "$dir/RemoteWorker.java" "$src"/*.java; stat -Lc '%s %Y' "$jar" "$(command -v java)"; } | sha256sum | cut -c-16)
if [[ ! -d $classes ]]; then
  fresh=$(mktemp -d "$classes.XXXXXX")
  javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -nowarn -cp "$jar" -d "$fresh" \
    -sourcepath "${src%/com/*}" "$dir/RemoteWorker.java" >&2
  # Another test may have got there first.
  mv -T "$fresh" "$classes" 2>/dev/null || rm -r "$fresh"
fi

read -ra flags <<<"${REAPI_SERVER_JVM_FLAGS--XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData}"

# Without a UTF-8 locale, non-ASCII file names fail or come back as "?".
LC_ALL=C.UTF-8 exec java -Xmx1g "${flags[@]}" -Djava.net.preferIPv4Stack=true -cp "$classes:$jar" \
  com.google.devtools.build.remote.worker.RemoteWorker \
  --listen_port="$port" --cas_path="$dir/cas" --work_path="$dir/work" "$@"
