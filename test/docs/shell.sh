# Sourced before a page's examples, which then run unchanged as one script. It stands in for the reader's
# second terminal, and keeps servers off fixed ports.
set -eEuo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR

# Starts a server on a free port, which then stands for the one that the page names.
listen() {
  local usual=$1 log=$PROJECT/server-$1.log
  shift
  "$@" --port 0 >"$log" 2>&1 &
  until address_of "$usual" >/dev/null; do
    kill -0 $! 2>/dev/null || { cat "$log" >&2; return 1; }
    sleep 0.1
  done
  # A page that puts a server in the background goes on once this file is there.
  touch "$log.up"
}

address_of() {
  grep -m1 -oE 'http://[a-z0-9.]+:[0-9]+' "$PROJECT/server-$1.log" 2>/dev/null | head -1 | grep .
}

await_server() {
  for _ in $(seq 1200); do [ -e "$PROJECT/server-$1.log.up" ] && return; sleep 0.1; done
  return 1
}

tercet() {
  case $1 in
    serve) listen 8080 command tercet "$@" ;;
    proxy) listen 8081 command tercet "$@" ;;
    jobs) TERCET_URL=$(address_of 8080) command tercet "$@" ;;
    # Exit code 1 is a verdict.
    score | verify | sanitize) command tercet "$@" || [ $? = 1 ] ;;
    *) command tercet "$@" ;;
  esac
}

wrangler() {
  case $1 in
    dev) listen 8787 command wrangler "$@" --inspector-port 0 ;;
    deploy) command wrangler "$@" --dry-run ;;
    *) return 1 ;;
  esac
}

npx() { "$@"; }

curl() {
  local arguments=() each
  for each in "$@"; do
    if [[ $each =~ ^(http://)?(localhost|127\.0\.0\.1):([0-9]+)(.*) ]]; then
      local port=${BASH_REMATCH[3]} path=${BASH_REMATCH[4]}
      await_server "$port"
      each=$(address_of "$port")$path
    fi
    arguments+=("$each")
  done
  command curl --silent --show-error --fail-with-body "${arguments[@]}" | tee "$PROJECT/last-reply.json"
}
