#!/usr/bin/env bash
# Serves a small real model with llama.cpp, and tests the reader's protocol on it.
#
#   reader.sh [MODEL]    a SmolLM2 model on Hugging Face
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=dev/servers/install.sh
. "$here/../servers/install.sh"

model=${1:-HuggingFaceTB/SmolLM2-360M-Instruct}
llama=$cache/llama
weights=$cache/gguf-${model##*/}

with_llama() {
	from_conda "$1" python=3.12 pip 'llama.cpp=*=cpu*'
	pip_install "$1" gguf huggingface_hub ml_dtypes safetensors
}

with_weights() {
	mkdir -p "$1"
	HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_CACHE=$1/hub "$llama/bin/python" "$here/reader_gguf.py" "$model" "$1/model.gguf"
	rm -rf "$1/hub"
}

install_once "$llama" with_llama
install_once "$weights" with_weights

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
"$llama/bin/llama-server" --model "$weights/model.gguf" --host 127.0.0.1 --port "$port" --ctx-size 8192 --parallel 1 --temp 0 --no-webui \
	>"$weights/server.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
curl --silent --fail --retry 60 --retry-all-errors --retry-delay 1 "http://127.0.0.1:$port/health" >/dev/null ||
	die "llama-server did not start; see $weights/server.log"

cd "$here/../.."
READER_URL=http://127.0.0.1:$port/v1 go test -tags interop -count 1 -timeout 30m -v -run '^TestARealReader$' ./dev/e2e
